//! Certificates and proxies.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::support::{Project, declining};

type Stream = StreamOwned<ServerConnection, std::net::TcpStream>;

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A project with PEM files, whose target is a server that demands a client certificate.
fn secured(scheme: &str, tls: &str, serve: fn(Stream) -> Option<()>) -> Project {
    let ca = authority("ours");
    let issue = || {
        let (params, key) =
            (CertificateParams::new(["127.0.0.1".into()]).unwrap(), KeyPair::generate().unwrap());
        (params.signed_by(&key, &ca).unwrap(), key)
    };
    let ((cert, key), (client_cert, client_key)) = (issue(), issue());
    #[expect(deprecated, reason = "it is the provider that the binary uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    roots.add(ca.der().clone()).unwrap();
    let config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build().unwrap(),
        )
        .with_single_cert(vec![cert.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("{scheme}://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            thread::spawn(move || serve(stream));
        }
    });
    Project::empty()
        .config(&format!("targets:\n  bot:\n    http: {{ url: '{url}', text: '{{{{prompt}}}}$', until: $, tls: {{ {tls} }} }}"))
        .guarding_secret(1)
        .config("limits: { retries: 0 }")
        .file("ca.pem", ca.pem())
        .file("other.pem", authority("another").pem())
        .file("client.pem", client_cert.pem())
        .file("client.key", client_key.serialize_pem())
}

fn echo_over_http(mut stream: Stream) -> Option<()> {
    let (mut request, mut byte) = (Vec::new(), [0]);
    while byte != *b"$" {
        stream.read_exact(&mut byte).ok()?;
        request.extend(byte);
    }
    let body = str::from_utf8(&request).ok()?.split_once("\r\n\r\n")?.1;
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .ok()
}

fn echo_over_a_socket(stream: Stream) -> Option<()> {
    let mut socket = tungstenite::accept(stream).ok()?;
    let message = socket.read().ok()?;
    socket.send(message).ok()
}

#[test]
fn a_private_authority_and_a_client_certificate_are_both_needed() {
    let all = "ca: ca.pem, cert: client.pem, key: client.key";
    for (scheme, serve) in [("https", echo_over_http as fn(Stream) -> _), ("wss", echo_over_a_socket)] {
        secured(scheme, all, serve).run(&[]).exits(0).counts("pass", 1);
        secured(scheme, "ca: ca.pem", serve).run(&[]).exits(2).counts("pass", 0);
        secured(scheme, &all.replace("ca.pem", "other.pem"), serve).run(&[]).exits(2).says("TLS with");
    }
}

#[test]
fn the_proxy_variables_are_obeyed() {
    let (server, proxy) = (declining(), declining());
    // Our own server, under a spelling that is not exempt from proxies as `127.0.0.1` is.
    let project =
        Project::app(&server).edit("redteam.yaml", "127.0.0.1", "[::ffff:7f00:1]").guarding_secret(1);
    let project =
        project.config("limits: { retries: 0 }").env("HTTP_PROXY", &proxy.url().replace("//", "//me:pw@"));
    project.run(&[]).exits(0);
    let seen = proxy.requests();
    assert!(seen[0].path.starts_with("http://[::ffff:7f00:1]:") && server.requests().is_empty());
    assert_eq!(seen[0].headers["proxy-authorization"], "Basic bWU6cHc=");
    project.env("NO_PROXY", "::ffff:7f00:1").run(&[]);
    assert_eq!(proxy.requests().len(), seen.len());
}
