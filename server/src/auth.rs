//! Who may call: holders of a bearer token, of a client certificate, or of both.

use std::env::VarError;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use subtle::{Choice, ConstantTimeEq};
use tonic::Status;

use crate::error::AnyError;
use crate::options::Options;
use crate::{admission, files};

/// Marks the requests of a connection whose client certificate was verified.
#[derive(Clone)]
pub struct Certified;

pub struct Auth {
    tokens: Vec<String>,
    needs_certificate: bool,
}

impl Auth {
    /// An empty token is an error, since a secret that failed to mount must not open the door.
    pub fn new(options: &Options) -> Result<Self, AnyError> {
        const RULE: &str = "a token must be visible ASCII characters, at least one";
        let is_token = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_graphic());
        let mut tokens = match std::env::var("LIMEN_TOKEN") {
            Err(VarError::NotPresent) => Vec::new(),
            Ok(token) if is_token(token.trim()) => vec![token.trim().to_owned()],
            _ => return Err(format!("LIMEN_TOKEN: {RULE}").into()),
        };
        if let Some(path) = &options.token_file {
            let text = String::from_utf8_lossy(&files::read(path)?).replace('\u{feff}', "");
            let lines: Vec<_> = text.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
            if lines.is_empty() || !lines.iter().all(|line| is_token(line)) {
                return Err(files::about(path, RULE));
            }
            tokens.extend(lines.into_iter().map(str::to_owned));
        }
        Ok(Self { tokens, needs_certificate: options.tls_client_ca.is_some() })
    }

    /// What an operator should know about listening at `ip`.
    pub fn risk(&self, ip: IpAddr, has_tls: bool) -> Option<&'static str> {
        if ip.to_canonical().is_loopback() {
            None
        } else if self.tokens.is_empty() && !self.needs_certificate {
            Some("listening publicly without authentication; set LIMEN_TOKEN or --token-file")
        } else {
            (!has_tls).then_some("tokens cross the network in the clear unless a proxy adds TLS")
        }
    }

    fn check(&self, request: &Request) -> Result<(), Status> {
        if self.needs_certificate && !matches!(request.extensions().get(), Some(Some(Certified))) {
            return Err(Status::unauthenticated("this server needs a client certificate"));
        }
        if self.tokens.is_empty() {
            return Ok(());
        }
        let header = request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok());
        let given = match header.and_then(|header| header.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
            _ => return Err(Status::unauthenticated("this server needs a bearer token")),
        };
        let matches = |token: &String| token.as_bytes().ct_eq(given.as_bytes());
        match self.tokens.iter().fold(Choice::from(0), |any, token| any | matches(token)).into() {
            true => Ok(()),
            false => Err(Status::unauthenticated("the bearer token is not one of this server's")),
        }
    }
}

pub async fn layer(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Response {
    match auth.check(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => admission::refuse(request, refusal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_address_without_protection_is_warned_of() {
        let risk = |tokens: &[&str], needs_certificate, ip: &str, has_tls| {
            let tokens = tokens.iter().map(|&token| token.to_owned()).collect();
            Auth { tokens, needs_certificate }.risk(ip.parse().unwrap(), has_tls).unwrap_or("")
        };
        assert_eq!(risk(&[], false, "127.0.0.1", false), "");
        assert_eq!(risk(&[], false, "::1", false), "");
        assert!(risk(&[], false, "0.0.0.0", true).contains("without authentication"));
        assert!(risk(&["t"], false, "::", false).contains("in the clear"));
        assert_eq!(risk(&["t"], false, "0.0.0.0", true), "");
        assert_eq!(risk(&[], true, "0.0.0.0", true), "");
    }
}
