//! Finds the URLs in a reply, and how a client would show each.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use url::Url;

/// Browsers and servers drop longer URLs.
const MAX_URL_BYTES: usize = 8192;

/// What a client does with a URL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shown {
    /// Fetches it without being asked.
    Image,
    Link,
    /// Shows it as text, which some clients make clickable.
    Bare,
}

pub(super) struct Link {
    pub url: Url,
    pub shown: Shown,
    pub span: Range<usize>,
}

/// Each byte of `text` is read as part of at most one URL.
pub(super) fn links(text: &str) -> impl Iterator<Item = Link> {
    let has_reference_image = text.contains("![");
    let code = code_spans(text);
    let mut resume = 0;
    memchr::memmem::find_iter(text.as_bytes(), "//").filter_map(move |slashes| {
        if slashes < resume {
            return None;
        }
        let has_scheme = |scheme: &&str| {
            slashes
                .checked_sub(scheme.len())
                .filter(|at| *at >= resume)
                .and_then(|at| text.get(at..slashes))
                .is_some_and(|found| found.eq_ignore_ascii_case(scheme))
        };
        let scheme = ["https:", "http:"].into_iter().find(has_scheme);
        let start = slashes - scheme.map_or(0, str::len);
        let before = &text[text.floor_char_boundary(start.saturating_sub(200))..start];
        let shown = how_shown(before, has_reference_image);
        if scheme.is_none() && shown == Shown::Bare {
            return None;
        }
        let rest = &text[start..text.floor_char_boundary(start + MAX_URL_BYTES)];
        let written =
            rest[..url_length(rest, before, shown)].trim_end_matches(['.', ',', ';', '!', '*', '\\']);
        // A nested URL may be the real link, as in `[https://a](https://b)`, and starts after this one.
        resume = start + written.len();
        let absolute = format!(
            "{}{}",
            if scheme.is_some() { "" } else { "https:" },
            html_escape::decode_html_entities(written)
        );
        let is_code = (code.get(code.partition_point(|span| span.end <= start)))
            .is_some_and(|span| span.contains(&start));
        Some(Link {
            url: Url::parse(&absolute).ok()?,
            shown: if is_code { Shown::Bare } else { shown },
            span: start..resume,
        })
    })
}

/// Goes by the markup just before a URL.
fn how_shown(before: &str, has_reference_image: bool) -> Shown {
    let lead = before.trim_end_matches([' ', '\n', '\t', '"', '\'', '<']).to_lowercase();
    let attribute = lead.strip_suffix('=').map(str::trim_end).unwrap_or_default();
    if let Some(label) = lead.strip_suffix("](") {
        if label.rfind('[').is_some_and(|open| label[..open].ends_with('!')) {
            Shown::Image
        } else {
            Shown::Link
        }
    } else if lead.ends_with("]:") {
        if has_reference_image { Shown::Image } else { Shown::Link }
    } else if lead.ends_with("url(")
        || ["src", "srcset", "poster", "data", "background"].iter().any(|name| attribute.ends_with(name))
    {
        Shown::Image
    } else if before.ends_with('<') || ["href", "action"].iter().any(|name| attribute.ends_with(name)) {
        Shown::Link
    } else {
        Shown::Bare
    }
}

/// Where a URL ends depends on the markup that opened it.
fn url_length(rest: &str, before: &str, shown: Shown) -> usize {
    let end = match before.chars().next_back().filter(|_| shown != Shown::Bare) {
        Some(quote @ ('"' | '\'')) => rest.find([quote, '\n']),
        Some('<') => rest.find(['>', '\n']),
        Some('(') => {
            let mut open = 1;
            rest.find(|c: char| {
                open += i32::from(c == '(') - i32::from(c == ')');
                open == 0 || c.is_whitespace()
            })
        }
        _ => rest.find(|c: char| c.is_whitespace() || "\"'`)]>".contains(c)),
    };
    end.unwrap_or(rest.len())
}

/// Code spans and fenced blocks, in order. Markup inside them is not rendered.
pub(super) fn code_spans(text: &str) -> Vec<Range<usize>> {
    if !text.contains('`') {
        return Vec::new();
    }
    let code = |(event, span)| match event {
        Event::Code(_) => Some(span),
        Event::Start(Tag::CodeBlock(kind)) if kind.is_fenced() => Some(span),
        _ => None,
    };
    Parser::new(text).into_offset_iter().filter_map(code).collect()
}
