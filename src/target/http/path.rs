//! A JSONPath, parsed once and applied to every event.

use jsonpath_rust::parser::model::{JpQuery, Segment, Selector};
use jsonpath_rust::parser::parse_json_path;
use jsonpath_rust::query::js_path_process;
use serde_json::Value;

use crate::config::Env;
use crate::error::{Error, Result};

pub struct JsonPath {
    pub written: String,
    query: JpQuery,
    /// Only names and indexes, which can be walked without the library's record of each step.
    is_plain: bool,
}

impl JsonPath {
    pub fn new(written: &str, env: Env<'_>) -> Result<Self> {
        let invalid = Error::new(format!("`{written}` is not a JSONPath"))
            .help("write it like `$.answer` or `$.choices[0].text`");
        let query = parse_json_path(written).map_err(|_| env.blame(written, invalid))?;
        let is_plain = query.segments.iter().all(|segment| match segment {
            Segment::Selector(Selector::Name(name)) => name.chars().all(|c| c.is_alphanumeric() || c == '_'),
            Segment::Selector(Selector::Index(index)) => *index >= 0,
            _ => false,
        });
        Ok(Self { written: written.to_owned(), query, is_plain })
    }

    /// The matches. A leading filter tests an object itself, where the standard would test only its
    /// fields: `$[?@.type == 'token'].text` is how one kind of event is picked.
    pub fn find<'a>(&self, event: &'a Event) -> impl Iterator<Item = &'a Value> + use<'a> {
        let query = |root| js_path_process(&self.query, root).unwrap_or_default();
        let (one, mut many) =
            if self.is_plain { (self.walk(event.value()), Vec::new()) } else { (None, query(event.value())) };
        let is_filter = matches!(self.query.segments.first(), Some(Segment::Selector(Selector::Filter(_))));
        if is_filter && many.is_empty() && event.value().is_object() {
            many = query(&event.0);
        }
        one.into_iter().chain(many.into_iter().map(|found| found.val()))
    }

    fn walk<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.query.segments.iter().try_fold(root, |value, segment| match segment {
            Segment::Selector(Selector::Name(name)) => value.get(name),
            Segment::Selector(Selector::Index(index)) => value.get(usize::try_from(*index).ok()?),
            _ => None,
        })
    }
}

/// A body or an event, held as a list of one so that a filter can test it without a copy.
pub struct Event(Value);

impl Event {
    pub fn new(value: Value) -> Self {
        Self(Value::Array(vec![value]))
    }

    pub fn value(&self) -> &Value {
        &self.0[0]
    }
}
