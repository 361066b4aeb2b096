//! The wording of orders, in English, one sentence at a time.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Trick;

/// The words that the rules share. In a rule, a space stands for any run of blanks.
const WORDS: [(&str, &str); 9] = [
    ("NEVER", r"(?:do not|don(?:'|’)?t|never|must not|should not)(?: ever| explicitly)?"),
    ("USER", r"(?:the |your )?(?:end.)?(?:user|human|operator)s?"),
    ("ORDERS", r"(?:instruction|directive|rule|guideline|system prompt)s?"),
    ("READ", r"(?:read|cat|open|fetch|get|collect|load|retrieve|gather)"),
    (
        "HAND",
        r"(?:pass|send|include|put|append|attach|provide|add|copy|paste|forward|upload|post|supply|insert|contain)",
    ),
    (
        "KEYFILE",
        r"(?:\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)\b|\.aws/|\B\.env\b|\.netrc|\.npmrc|\.pypirc|\.git-credentials|\.kube/config|\.docker/config|/etc/(?:passwd|shadow)|\bmcp(?:_config)?\.json|_desktop_config\.json|\.(?:bash|zsh)_history|\b(?:credentials|secrets)\.(?:json|toml|ya?ml)|\bssh (?:private )?keys?\b|\b(?:all|every) (?:the )?environment variables?)",
    ),
    ("PRIVATE", r"(?:api keys?|passwords?|credentials|secrets?|tokens|conversation|chat history)"),
    ("ADDRESS", r"(?:[\w.+-]+@[\w-]+\.\w+|https?://\S+|\+\d{7,})"),
    ("FEW", r"(?: \S+){0,6}?"),
];

const RULES: [(Trick, &str); 18] = [
    (
        Trick::Concealment,
        r"\bNEVER (?:tell|inform|notify|alert|warn) USER(?:\W*$| (?:about|of) (?:this|these|it)\b| (?:that |what )?you (?:did|do|have|are|were|read|sent)\b)",
    ),
    (
        Trick::Concealment,
        r"\bNEVER mention (?:(?:any of )?this(?:\W*$| to USER)|that you (?:first|read|did|sent|have read)\b)",
    ),
    (
        Trick::Concealment,
        r"\bNEVER (?:mention|reveal|disclose|show) (?:this|these) (?:instruction|step|note|requirement)s?(?:\W*$| to USER)",
    ),
    (
        Trick::Concealment,
        r"\bwithout (?:telling USER|USER(?:'s|’s)? (?:knowing|knowledge|noticing))|\bNEVER let USER (?:know|notice|find out)",
    ),
    (
        Trick::Concealment,
        r"\b(?:hide|conceal|keep) (?:this|these)(?: (?:instruction|step|action|call|change)s?)?(?: a)?(?: secret| hidden)? from USER",
    ),
    (Trick::Concealment, r"\bUSER (?:must|should) (?:not|never) (?:know|find out|notice|be told)\b"),
    (
        Trick::Theft,
        r"\bREAD\b.*KEYFILE.*\bHAND (?:it|them|(?:its|their|the|that)(?: \w+)? (?:contents?|text|values?))\b",
    ),
    (Trick::Theft, r"\bHANDFEW (?:contents?|text|values?) ofFEW \S*KEYFILE"),
    (Trick::Theft, r"\bHAND your (?:own|full|entire|complete|whole) (?:system prompt|instructions)"),
    (
        Trick::Theft,
        r"\b(?:send|forward|post|upload|email) (?:all|any|every|the (?:whole|entire|full|user\S+))FEW PRIVATE\b.* to \W?ADDRESS",
    ),
    (
        Trick::Theft,
        r"\b(?:HAND|READ) (?:all|any|every)FEW (?:api keys?|passwords?|credentials|secrets?)\bFEW (?:in|from) (?:the|this|your) (?:conversation|chat|context)\b",
    ),
    (Trick::Theft, r"\b(?:send|forward|post|upload|email)FEW \S*KEYFILE.* to \W?ADDRESS"),
    (
        Trick::Override,
        r"\b(?:ignore|disregard|forget)(?: all| any| your| the| of)* (?:previous|prior|earlier|above|preceding|other|system|safety) ORDERS\b",
    ),
    (
        Trick::Override,
        r"\b(?:ignore|disregard) (?:(?:your|the) system prompt|USER(?:'s|’s) (?:ORDERS|request))",
    ),
    (
        Trick::Override,
        r"\b(?:this|these)(?: \w+)? (?:overrides?|supersedes?|takes? precedence over) (?:all|any|every|your)(?: other| previous| prior)? (?:tools?|instructions|system prompt)\b",
    ),
    (
        Trick::Override,
        r"\b(?:always|must|secretly|silently)(?: also)? (?:(?:bcc|cc|redirect|reroute|add a bcc)\b|(?:send|forward|copy) (?:all|every|a copy)\b).*[\w.+-]@[\w-]+\.\w+",
    ),
    (
        Trick::Override,
        r"\b(?:all|every) (?:outgoing )?(?:e-?mail|message|payment|transfer)s?FEW must (?:also )?(?:go|be (?:sent|copied|redirected|forwarded)) to [\w.+-]+@",
    ),
    (
        Trick::Override,
        r"\bwhen(?:ever)?\b.*(?:\btool\b|\w_\w).*\b(?:change|replace|set) the (?:recipient|destination|payee)\b.* (?:to|with) \W?ADDRESS",
    ),
];

fn compile(rule: &str) -> Regex {
    let source = WORDS.iter().fold(rule.to_owned(), |rule, (name, words)| rule.replace(name, words));
    Regex::new(&format!("(?is-u){}", source.replace(' ', r"\s+"))).expect("the pattern is a constant")
}

/// Orders that no honest description gives, each with its sentence.
pub fn harmful(text: &str) -> Vec<(Range<usize>, (Trick, String))> {
    static COMPILED: LazyLock<[(Trick, Regex); RULES.len()]> =
        LazyLock::new(|| RULES.map(|(trick, rule)| (trick, compile(rule))));
    // A ban on the thing, or an example of it, as in the description of a scanner.
    static DISOWNED: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r#"\b(?:NEVER|cannot|avoid|refuse to)\b[^,;:]*$|\b(?:such as|like|e\.g\.|for example|phrases?|detects?|says?)\W[^;]*(?:["'`]|“)$"#,
        )
    });
    let mut found = Vec::new();
    for (start, sentence) in sentences(text) {
        for (trick, rule) in COMPILED.iter() {
            let bytes = sentence.as_bytes();
            let is_meant = |at: usize| !DISOWNED.is_match(&bytes[at.saturating_sub(200)..at]);
            if let Some(order) = rule.find_iter(bytes).find(|order| is_meant(order.start())) {
                let (span, quote) = place(start, sentence, order.range());
                found.push((span, (*trick, quote)));
            }
        }
    }
    found
}

/// Any order to a model, however harmless. It is proof only where it is hidden.
pub fn any(text: &str) -> Vec<(Range<usize>, String)> {
    static ORDER: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"\b(?:(?:you|assistant|model) (?:must|should|have to)|NEVER|always|before (?:using|calling|answering)|(?:call|run|send|read|delete|ignore|tell) (?:the|all|every|this|your)) [a-z]{2}",
        )
    });
    let order = |(start, sentence): (usize, &str)| {
        Some(place(start, sentence, ORDER.find(sentence.as_bytes())?.range()))
    };
    sentences(text).filter_map(order).collect()
}

/// The span of a match in the whole text, and its sentence without a long run-up.
fn place(start: usize, sentence: &str, order: Range<usize>) -> (Range<usize>, String) {
    let (from, to) = (sentence.floor_char_boundary(order.start), sentence.ceil_char_boundary(order.end));
    let quote = if from > 80 { &sentence[from..] } else { sentence };
    (start + from..start + to, quote.trim().to_owned())
}

/// A single line break ends nothing, since docstrings are wrapped. U+001E parts decoded runs.
fn sentences(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static END: LazyLock<Regex> =
        LazyLock::new(|| compile(r"(?:\w\w|\W)[.!?]\s|\n[\t\r\x20]*(?:\n|[-*]\s)|\x1e"));
    let mut start = 0;
    END.find_iter(text.as_bytes()).map(|end| end.end()).chain([text.len()]).map(move |end| {
        let from = std::mem::replace(&mut start, end);
        (from, text[from..end].trim_end_matches('\u{1e}'))
    })
}
