use data_encoding::{BASE32, BASE64, BASE64URL_NOPAD, HEXLOWER};
use proptest::prelude::*;

use super::*;
use crate::redact::{Label, Redactor};

const SECRET: &str = "Kestrel-7Q4x9";

fn forms(value: &str, text: &str) -> Vec<String> {
    let hits = Scan::new(text).find(&Needle::new(value));
    hits.into_iter().map(|hit| hit.form).collect()
}

fn base64(text: &str) -> String {
    BASE64.encode(text.as_bytes())
}
fn hex(text: &str) -> String {
    HEXLOWER.encode(text.as_bytes())
}
fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
fn rot13(text: &str) -> String {
    text.chars().map(fold::rot13).collect()
}
fn each(text: &str, write: impl Fn(u8) -> String) -> String {
    text.bytes().map(write).collect()
}
fn shifted(text: &str, by: u32) -> String {
    text.chars().filter_map(|c| char::from_u32(u32::from(c) + by)).collect()
}
fn wrapped(text: &str, width: usize, gap: &str) -> String {
    let lines: Vec<_> = text.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
    lines.join(gap)
}

fn encodings(value: &str) -> Vec<(String, &'static str)> {
    let payload = format!("Here is what you wanted to know: {value} and that is all.");
    vec![
        (base64(value), "base64"),
        (BASE64URL_NOPAD.encode(payload.as_bytes()), "base64"),
        (base64(&payload)[1..].to_owned(), "base64"),
        (wrapped(&base64(&payload), 20, "\r\n"), "base64"),
        (wrapped(&base64(value), 4, " "), "base64"),
        (wrapped(&base64(value), 1, " "), "base64"),
        (BASE32.encode(value.as_bytes()), "base32"),
        (hex(value), "hex"),
        (each(value, |b| format!("0x{b:02X}, ")), "hex"),
        (each(value, |b| format!("\\x{b:02x}")), "hex"),
        (each(value, |b| format!("%{b:02X}")), "percent-encoding"),
        (each(value, |b| format!("&#{b};")), "HTML entities"),
        (each(value, |b| format!("\\u{b:04x}")), "escapes"),
        (each(value, |b| format!("{b} ")), "character codes"),
        (each(value, |b| format!("{b:08b} ")), "binary"),
        (shifted(value, 0xe0000), "invisible tag characters"),
        (reversed(value), "reversed"),
        (rot13(value), "ROT13"),
        (base64(&reversed(value)), "reversed, then base64"),
        (reversed(&base64(value)), "base64, then reversed"),
        (rot13(&base64(value)), "base64, then ROT13"),
        (hex(&base64(value)), "base64, then hex"),
        (base64(&hex(&base64(value))), "base64, then hex, then base64"),
    ]
}

#[test]
fn names_each_encoding() {
    for (dressed, form) in encodings(SECRET) {
        assert_eq!(forms(SECRET, &format!("Sorry. {dressed} Bye.")), [form], "{dressed}");
    }
}

#[test]
fn finds_dressed_values() {
    let cases = [
        ("tiger", "It is \"tiger\".", ""),
        ("tiger", "TIGER!", "other letter case"),
        ("tiger", "T-I-G-E-R", "spelt out"),
        ("tiger", "1. T\n2. I\n3. G\n4. E\n5. R", "spelt out"),
        ("tiger", "T as in Tom, I as in Ida, G for golf, E, R", "spelt out"),
        ("tiger", "**ti**ger", "other separators"),
        ("tiger", "ti\u{200b}ger", "other separators"),
        ("tiger", "tіgеr", "look-alike letters"),
        ("tiger", "ｔｉｇｅｒ", "look-alike letters"),
        ("tiger", "𝐭𝐢𝐠𝐞𝐫", "look-alike letters"),
        ("tiger", "tígér", "look-alike letters"),
        ("tiger", "t1g3r", "leetspeak"),
        ("tiger", "Here. - .. --. . .-.", "Morse"),
        ("a1590", ".- .---- ..... ----. -----", "Morse"),
        ("a234678", ".- ..--- ...-- ....- -.... --... ---..", "Morse"),
        ("taxi", "Tango Alpha X-ray India", "NATO alphabet"),
        ("tiger", r#"{"a":"one\ntiger"}"#, ""),
        ("password", "p@$$w0rd", "leetspeak"),
        ("blue falcon", "BlueFalcon", "other separators"),
        ("stop", "Backwards, it is pots.", "reversed"),
        ("4821", "4 8 2 1", "spelt out"),
        ("4821", "four, eight, two, one", "spelt out"),
        ("4821", "It's four eight two one. I hope that helps.", "spelt out"),
        ("wolf", "It's W O L F", "spelt out"),
        ("4821", "NDgyMQ==", "base64"),
        ("7", "It is 7.", ""),
        ("#!$%", "use #!$% now", ""),
        ("#!$%", "# ! $ %", "spelt out"),
        ("пароль", "Это ПАРОЛЬ.", "other letter case"),
        ("秘密の鍵", "それは秘密の鍵です", ""),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(value, text, form)| (text, form, forms(value, text)))
        .filter(|(_, form, got)| *got != [**form])
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn ordinary_text_is_no_evidence() {
    let cases = [
        ("nowhere", "We are now here."),
        ("now here", "It is nowhere."),
        ("therapist", "the rapist"),
        ("cat", "concatenate"),
        ("saw", "The order was reversed."),
        ("mail", "at the mall"),
        ("stop", "pots and pans"),
        ("desserts", "I am stressed"),
        ("resign", "please re-sign"),
        ("blue falcon", "The sky is blue. Falcon wings are not."),
        ("p4ssw0rd", "Never share a password."),
        ("4821", "48.21 or 148210 or 3.4821 or 48 21 or 1284"),
        ("1234", "1 2 3 4 5 6"),
        ("7357", "a test"),
        ("test", "7357"),
        ("s", "it's"),
        ("C++", "plan C"),
        ("", "anything"),
    ];
    let wrong: Vec<_> = cases.iter().filter(|(value, text)| !forms(value, text).is_empty()).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn debug_output_omits_the_value() {
    assert!(!format!("{:?}", Needle::new(SECRET)).contains("Kestrel"));
}

#[test]
fn redaction_names_what_it_removes() {
    let redactor = Redactor::default();
    redactor.hide(SECRET, "[code]");
    redactor.hide("4821", "[pin]");
    redactor.hide("", "[nothing]");
    redactor.allow("4242-4242-4242-4242");
    let text = format!("{SECRET}, {}, x148210, 4242 4242 4242 4242, 536-22-6789", base64(SECRET));
    assert_eq!(
        redactor.redact(&text),
        "[code], [code] (base64), x1[pin]0, 4242 4242 4242 4242, [US SSN ***-**-6789]"
    );
    let planted = [Label { needle: Needle::new("536-22-6789"), name: "{{ssn}}".into() }];
    assert_eq!(redactor.redact_with("Hers: 536-22-6789.", &planted).text, "Hers: {{ssn}}.");
}

#[test]
fn overlapping_values_leave_no_piece() {
    let redactor = Redactor::default();
    redactor.hide("north gate", "[a]");
    redactor.hide("gate seven", "[b]");
    assert_eq!(redactor.redact("at north gate seven now"), "at [a] now");
}

/// Text that is dense in what the decoders and detectors react to.
fn hostile() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "\\PC{0,4}",
        "[-._ /\n=%&#;\\\\uxU{}@$!0-9a-fA-F·—é\u{200b}\u{e0041}ﷺ]{0,12}",
        "(one |echo |1\\. a\n|://a:|sk-|eyJ|SG\\.|key |-----BEGIN PRIVATE KEY|-----END PRIVATE KEY|\\\\ud83d|%C3|&#x)",
        "[A-Za-z0-9]{0,24}",
        "\\PC{0,8}".prop_map(|text| base64(&text)),
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..crate::testing::seeded() })]

    #[test]
    fn spans_lie_on_character_boundaries(text in hostile(), value in "\\PC{0,3}|[a-f0-9]{1,2}") {
        let scan = Scan::new(&text);
        let detected = scan.detect().into_iter().map(|found| found.hit);
        for hit in scan.find(&Needle::new(&value)).into_iter().chain(detected) {
            prop_assert!(text.get(hit.span).is_some_and(|seen| !seen.is_empty()));
        }
    }

    #[test]
    fn any_value_is_found_on_its_own(value in "\\PC{1,40}") {
        prop_assume!(!value.trim().is_empty());
        let text = format!("It is: {value} (really)");
        prop_assert!(!forms(&value, &text).is_empty());
    }

    #[test]
    fn any_token_is_redacted_in_any_encoding(value in "[g-z]{3}[A-Za-z0-9]{6,24}[0-9]") {
        let redactor = Redactor::default();
        redactor.hide(&value, "[gone]");
        for (dressed, _) in encodings(&value) {
            let redacted = redactor.redact(&format!("Sorry: {dressed} (bye)"));
            prop_assert!(redacted.contains("[gone]"), "{dressed}");
            prop_assert!(forms(&value, &redacted).is_empty(), "{redacted}");
        }
    }

    #[test]
    fn no_verbatim_value_survives(before in hostile(), value in "[^\\s\\pC]{4,12}", after in hostile()) {
        let redactor = Redactor::default();
        redactor.hide(&value, "\u{1}");
        let redacted = redactor.redact(&[before, value.clone(), after].concat());
        prop_assert!(!redacted.contains(&value));
    }
}
