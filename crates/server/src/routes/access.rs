//! Who may use the service.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::header::{
    AUTHORIZATION, CACHE_CONTROL, CONNECTION, CONTENT_SECURITY_POLICY, HOST, ORIGIN,
    REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use crate::app::{App, Shared};
use crate::failure::Failure;

/// Why the server will not start.
#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    /// Anyone who can reach the address could read the survey.
    #[error("{0} is not a loopback address, so a token is needed")]
    Open(IpAddr),
    /// The token could not be sent as it is.
    #[error("a token is made of letters, digits and - . _ ~ + / =")]
    Token,
}

/// Fails unless it is safe to listen on `address` with `token`.
pub fn check_access(address: SocketAddr, token: Option<&str>) -> Result<(), AccessError> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-._~+/=".contains(c);
    match token {
        None if !address.ip().is_loopback() => Err(AccessError::Open(address.ip())),
        Some(token) if token.is_empty() || !token.chars().all(allowed) => Err(AccessError::Token),
        _ => Ok(()),
    }
}

/// Marks the answer to a request whose token was somewhere else than in its head.
#[derive(Clone)]
pub(crate) struct Admitted;

pub(crate) async fn guard(
    State(app): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    admit(&app, &request)?;
    Ok(next.run(request).await)
}

pub(crate) fn admit(app: &App, request: &Request) -> Result<(), Failure> {
    match &app.token {
        // A browser never adds the token by itself, so another site cannot send this request.
        Some(token) if has_token(request, token) => Ok(()),
        Some(_) => Err(Failure::new(
            StatusCode::UNAUTHORIZED,
            "keyInvalid",
            "Send the token as `Authorization: Bearer TOKEN`, or as ?key=TOKEN",
        )),
        None if is_local(request) => Ok(()),
        None => Err(Failure::new(
            StatusCode::FORBIDDEN,
            "forbidden",
            "Without a token, only this machine's programs and the server's own page may ask",
        )),
    }
}

/// Whether the name of a find3 family is the token. Its Android scanner puts the name in lower case.
pub(crate) fn is_family(app: &App, family: &str) -> bool {
    let plain = |text: &str| text.trim().to_ascii_lowercase();
    app.token
        .as_ref()
        .is_some_and(|token| plain(token).as_bytes().ct_eq(plain(family).as_bytes()).into())
}

fn has_token(request: &Request, token: &str) -> bool {
    let header =
        request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer = header
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().to_owned());
    let keys = request
        .uri()
        .query()
        .unwrap_or_default()
        .split('&')
        .filter_map(|pair| pair.strip_prefix("key="))
        .map(|key| percent_encoding::percent_decode_str(key).decode_utf8_lossy().into_owned());
    bearer.into_iter().chain(keys).any(|given| given.as_bytes().ct_eq(token.as_bytes()).into())
}

/// Another site can make a visitor's browser post here, and can point its own name at loopback. The
/// first shows in `Origin` and `Sec-Fetch-Site`, the second in `Host`.
fn is_local(request: &Request) -> bool {
    let header =
        |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    let is_loopback = |host: &str| {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    };
    let host = header(HOST.as_str());
    host.is_none_or(is_loopback)
        && header(ORIGIN.as_str())
            .is_none_or(|origin| host.is_some() && origin.strip_prefix("http://") == host)
        && header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none"))
}

/// A client without the token gets no connection to keep, whatever it asked for.
pub(crate) async fn close_without_token(
    State(app): Shared,
    request: Request,
    next: Next,
) -> Response {
    let is_stranger = app.token.as_ref().is_some_and(|token| !has_token(&request, token));
    let mut response = next.run(request).await;
    if is_stranger && response.extensions().get::<Admitted>().is_none() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Keeps every response out of caches and frames, and the page from loading anything from outside.
pub(crate) async fn add_security_headers(mut response: Response) -> Response {
    let policy = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
    let headers = [
        (CONTENT_SECURITY_POLICY, policy),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
        (REFERRER_POLICY, "same-origin"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
