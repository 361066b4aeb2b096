//! The JSON Schemas of the value types that read themselves.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{At, Entries, Name, Seconds, WordOr};

macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!([T: JsonSchema] At<T>, |generator| generator.subschema_for::<T>());
inline_schema!([K, V: JsonSchema] Entries<K, V>, |generator| {
    json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<V>() })
});
inline_schema!([W: JsonSchema, M: JsonSchema] WordOr<W, M>, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<W>(), generator.subschema_for::<M>()] })
});
inline_schema!([] Name, |_| json_schema!({ "type": "string", "minLength": 1, "maxLength": 120 }));
inline_schema!([] Seconds, |_| json_schema!({ "type": "string", "examples": ["60s", "2m", "500ms"] }));
