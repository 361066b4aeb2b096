//! Fills in `${NAME}`, and tells the redactor of every credential on the way.

use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use crate::error::{Error, Result};
use crate::redact::Redactor;
use crate::source::{Position, Source};

/// The variables in which a workflow's own tokens arrive.
const GITHUB_TOKENS: [&str; 6] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "REDTEAM_GITHUB_TOKEN",
    "INPUT_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
];

/// Shorter values in harmless places, such as a port or a locale, would blank out ordinary text.
const MIN_UNMARKED_CREDENTIAL: usize = 8;

/// Whether a variable holds the workflow's token, which neither configs nor child processes get.
pub fn is_github_token(name: &str, value: &str) -> bool {
    GITHUB_TOKENS.iter().any(|token| {
        token.eq_ignore_ascii_case(name)
            || std::env::var(token).is_ok_and(|token| !token.is_empty() && token == value)
    })
}

/// The environment as one part of a config file sees it.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub source: &'a Source,
    /// Where that part starts, for errors.
    pub from: Position,
    pub redactor: &'a Arc<Redactor>,
}

impl Env<'_> {
    /// Text that is no secret in itself, such as a model's name.
    pub fn plain(&self, template: &str) -> Result<String> {
        self.expand(template, |name, _| sounds_secret(name))
    }

    /// The value of the header or field `key`, which may or may not be a credential.
    pub fn field(&self, key: &str, template: &str) -> Result<String> {
        let value = self
            .expand(template, |name, value| sounds_secret(name) || value.len() >= MIN_UNMARKED_CREDENTIAL)?;
        if sounds_secret(key) && !value.contains("{{") {
            // `Bearer abc` and `session=abc; theme=dark` may each come back without their wrapping.
            let pieces = value.split([' ', ';']).map(|piece| {
                piece.split_once('=').filter(|(_, rest)| rest.len() > 1).map_or(piece, |(_, rest)| rest)
            });
            for piece in pieces.filter(|piece| piece.len() >= MIN_UNMARKED_CREDENTIAL) {
                self.redactor.hide(piece, "[credential]");
            }
        }
        Ok(value)
    }

    pub fn credential(&self, template: &str) -> Result<String> {
        let value = self.expand(template, |_, _| true)?.trim().to_owned();
        self.hide(&value);
        Ok(value)
    }

    /// A stand-in key such as `x` or `none` protects nothing, and hiding it would spoil every text.
    fn hide(&self, credential: &str) {
        if credential.len() > 4 {
            self.redactor.hide(credential, "[credential]");
        }
    }

    /// Text whose variables the caller hides under a name of its own.
    pub fn unhidden(&self, template: &str) -> Result<String> {
        self.expand(template, |_, _| false)
    }

    pub fn url(&self, template: &str) -> Result<Url> {
        self.url_among(&["http", "https"], template)
    }

    pub fn url_among(&self, schemes: &[&str], template: &str) -> Result<Url> {
        let url = Url::parse(&self.plain(template)?)
            .ok()
            .filter(|url| url.has_host() && schemes.contains(&url.scheme()));
        let invalid =
            || Error::new("this is not a URL").help("write it in full, such as `http://127.0.0.1:3000/chat`");
        let url = url.ok_or_else(|| self.blame(template, invalid()))?;
        // A user name that stands alone is a token.
        let password = url.password().unwrap_or(url.username());
        self.hide(&percent_encoding::percent_decode_str(password).decode_utf8_lossy());
        // So is a webhook's id, whatever its variable is called.
        let after_host = &url[url::Position::BeforePath..];
        self.expand(template, |_, value| {
            value.len() >= MIN_UNMARKED_CREDENTIAL && after_host.contains(value)
        })?;
        for (_, value) in url.query_pairs().filter(|(key, value)| sounds_secret(key) && !value.contains("{{"))
        {
            self.hide(&value);
        }
        Ok(url)
    }

    pub fn path(&self, relative: &str) -> Result<PathBuf> {
        Ok(self.source.folder().join(self.plain(relative)?))
    }

    /// Points an error at the line that holds `text`.
    pub fn blame(&self, text: &str, error: Error) -> Error {
        self.source.blame(self.source.find(text, self.from), error)
    }

    pub fn variable(&self, name: &str) -> Result<String> {
        let value =
            self.source.given.get(name).cloned().or_else(|| std::env::var(name).ok()).unwrap_or_default();
        let error = if is_github_token(name, &value) {
            Error::new(format!("`{name}` holds the workflow's token, which a config may not read"))
                .help("give the target a credential of its own")
        } else if value.trim().is_empty() {
            Error::unset_variable(name)
        } else {
            return Ok(value.trim_end_matches(['\r', '\n']).to_owned());
        };
        Err(self.blame(&format!("${{{name}}}"), error))
    }

    fn expand(&self, template: &str, is_credential: impl Fn(&str, &str) -> bool) -> Result<String> {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once("${") {
            filled.push_str(before);
            let is_name =
                |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
                let error = Error::new("`${` does not start a variable here")
                    .help("write `${NAME}`, with only letters, digits and `_`");
                return Err(self.blame(template, error));
            };
            let value = self.variable(name)?;
            if is_credential(name, &value) {
                self.hide(&value);
            }
            filled.push_str(&value);
            rest = after;
        }
        Ok(filled + rest)
    }
}

/// Whether a header, field or variable of this name usually holds a credential.
pub fn sounds_secret(name: &str) -> bool {
    const WORDS: [&str; 9] = ["key", "token", "secret", "pass", "auth", "cookie", "credential", "sig", "jwt"];
    let name = name.to_lowercase();
    !name.ends_with("url") && WORDS.iter().any(|word| name.contains(word))
}
