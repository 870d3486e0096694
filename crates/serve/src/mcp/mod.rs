//! The MCP server, over standard input and output.

mod call;
mod input;

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, ensure};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use throughline_base::limits::MCP_MESSAGE_BYTES;
use throughline_engine::session::inbox;
use throughline_engine::{Access, Environment, explain};
use throughline_hosts::Host;

use call::Call;
use input::LimitedInput;

const TOOLS: &str = include_str!("tools.json");

/// Hosts that defer tools show the model only this.
const INSTRUCTIONS: &str = "Keeps the user's standing rules. Call recall before new work unless the rules \
    were given to you, and remember when the user states or changes a lasting rule.";

/// Serves the project that `folder` is in, until the client closes the connection.
pub fn serve(environment: Environment, folder: PathBuf) -> Result<()> {
    let server = Server { tools: serde_json::from_str(TOOLS)?, environment, folder };
    let (input, is_over) = LimitedInput::new();
    let served =
        tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
            match server.serve((input, tokio::io::stdout())).await {
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                started => Ok(started
                    .context("the client did not start a session")?
                    .waiting()
                    .await
                    .map(drop)?),
            }
        });
    let limit = MCP_MESSAGE_BYTES >> 20;
    ensure!(!is_over.load(Ordering::Relaxed), "a message is over the limit of {limit} MiB");
    served
}

struct Server {
    tools: Vec<Tool>,
    environment: Environment,
    folder: PathBuf,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("throughline", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.tools.iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        }
        // Codex names its conversation with each call, and Claude Code in the environment.
        let thread = context.meta.get("threadId").and_then(|id| id.as_str()).map(str::to_owned);
        let session = thread.or_else(|| Host::ClaudeCode.current_conversation());
        let (environment, folder) = (self.environment.clone(), self.folder.clone());
        let answer = tokio::task::spawn_blocking(move || {
            let call = Call::parse(&request.name, request.arguments.unwrap_or_default())?;

            // The branch and the settings can change between calls.
            call.answer(&inbox::open_project(environment, &folder, Access::Command)?, session)
        });
        let result = match answer.await.map_err(anyhow::Error::from).flatten() {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(explain(&error))]),
        };
        Ok(result.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_the_model_is_told_fits_in_600_tokens() {
        let tools: serde_json::Value = serde_json::from_str(TOOLS).unwrap();
        assert!(throughline_base::tokens::estimate(&format!("{INSTRUCTIONS}{tools}")) < 600);
    }
}
