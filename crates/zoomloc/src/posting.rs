//! Sends scans to a site, and keeps those that it cannot take yet.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use terminal::console::note;

/// Scans that wait for the site. Past this many, the oldest is dropped.
const BACKLOG: usize = 1000;

pub struct Poster {
    agent: ureq::Agent,
    url: String,
    token: Option<String>,
    waiting: VecDeque<Value>,
}

impl Poster {
    pub fn new(site: &str, token: Option<String>) -> Self {
        // A redirect would take the token elsewhere.
        let config =
            datasets::client().timeout_global(Some(Duration::from_secs(20))).max_redirects(0);
        let agent = config.http_status_as_error(false).build().new_agent();
        let scheme = if site.contains("://") { "" } else { "http://" };
        Self {
            agent,
            url: format!("{scheme}{}/data", site.trim_end_matches('/')),
            token,
            waiting: VecDeque::new(),
        }
    }

    /// Sends a scan in find3's format, after those that wait. It fails if the site refuses them for good.
    pub fn send(&mut self, scan: Value) -> Result<()> {
        self.waiting.push_back(scan);
        self.waiting.drain(..self.waiting.len().saturating_sub(BACKLOG));
        while let Some(scan) = self.waiting.front() {
            let mut request = self.agent.post(&self.url).content_type("application/json");
            if let Some(token) = &self.token {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let cause = match request.send(scan.to_string()) {
                Ok(reply) if reply.status().is_success() => {
                    self.waiting.pop_front();
                    continue;
                }
                Ok(mut reply) => {
                    let said: Option<Value> = serde_json::from_reader(
                        reply.body_mut().with_config().limit(4096).reader(),
                    )
                    .ok();
                    let message = said
                        .as_ref()
                        .and_then(|said| said["message"].as_str())
                        .unwrap_or("is it `zoomloc serve --site`?");
                    if !(reply.status().is_server_error()
                        || [408, 429].contains(&reply.status().as_u16()))
                    {
                        bail!("the site answered {}: {message}", reply.status());
                    }
                    format!("{}: {message}", reply.status())
                }
                Err(error) => error.to_string(),
            };
            note(format_args!(
                "warning: {} scan(s) wait for the site ({cause})",
                self.waiting.len()
            ));
            break;
        }
        Ok(())
    }

    /// Fails if any scan still waits.
    pub fn finish(self) -> Result<()> {
        anyhow::ensure!(
            self.waiting.is_empty(),
            "{} scan(s) did not reach the site",
            self.waiting.len()
        );
        Ok(())
    }
}
