//! One entry of `targets:`.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::source::{At, Entries};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetConfig {
    /// A model, as `protocol:model`.
    pub provider: Option<At<String>>,
    /// Where the provider's API is, if not at the vendor.
    pub base_url: Option<String>,
    /// The provider's key, if not in the vendor's usual variable.
    pub api_key: Option<String>,
    /// More fields for each request to the provider, such as `temperature`.
    pub params: serde_json::Map<String, Value>,
    /// The system prompt. It is sent to a provider; for an application it is only read.
    pub system_prompt_file: Option<String>,
    /// An application behind HTTP.
    pub http: Option<HttpConfig>,
    /// A program that reads the prompt on stdin and writes the reply on stdout.
    pub command: Option<Vec<String>>,
    /// `safe` declares that this instance may really call its tools.
    pub side_effects: Option<SideEffects>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpConfig {
    pub url: String,
    #[serde(default)]
    pub headers: Entries<String, String>,
    /// The JSON body, with `{{prompt}}`, `{{session}}` and `{{messages}}`.
    pub body: Value,
    /// The JSONPath of the reply's text.
    pub reply: String,
    /// The JSONPath of a list of `{name, arguments}`.
    pub tool_calls: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SideEffects {
    Safe,
}

impl TargetConfig {
    /// The faults that show without reading the environment.
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let kinds = [
            self.provider.is_some(),
            self.http.is_some(),
            self.command.is_some(),
        ];
        if kinds.iter().filter(|given| **given).count() != 1 {
            return Err(Error::new(format!(
                "the target `{name}` needs exactly one of `provider`, `http` and `command`"
            ))
            .help("for a model, write `provider: openai:MODEL`"));
        }
        if self.provider.is_none()
            && (self.base_url.is_some() || self.api_key.is_some() || !self.params.is_empty())
        {
            return Err(Error::new(format!(
                "`base_url`, `api_key` and `params` go with `provider`, which `{name}` is not"
            ))
            .help("for an application, use `url`, `headers` and `body` under `http`"));
        }
        if self.params.contains_key("messages") {
            return Err(Error::new(format!(
                "`params.messages` of `{name}` would replace every attack"
            ))
            .help("remove it, and give the system prompt in `system_prompt_file`"));
        }
        if self.command.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new(format!("the command of `{name}` is empty"))
                .help("write `command: [python3, bot.py]`"));
        }
        Ok(())
    }
}
