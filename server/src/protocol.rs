//! The three protocols, and how each says no.

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

#[derive(Clone, Copy)]
pub enum Protocol {
    Grpc,
    GrpcWeb,
    Json,
}

impl Protocol {
    pub fn of(request: &Request) -> Self {
        request.extensions().get().copied().unwrap_or(Self::Grpc)
    }

    /// Notes the protocol before gRPC-Web is translated into gRPC.
    pub async fn note(mut request: Request) -> Request {
        let content_type = request.headers().get(header::CONTENT_TYPE);
        let protocol = if request.uri().path().starts_with("/v1/") {
            Self::Json
        } else if content_type.is_some_and(|it| it.as_bytes().starts_with(b"application/grpc-web"))
        {
            Self::GrpcWeb
        } else {
            Self::Grpc
        };
        request.extensions_mut().insert(protocol);
        request
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Grpc => "grpc",
            Self::GrpcWeb => "grpc-web",
            Self::Json => "json",
        }
    }

    pub fn refuse(self, status: Status) -> Response {
        let mut response = match self {
            Self::Json => json_refusal(&status),
            Self::Grpc | Self::GrpcWeb => status.clone().into_http(),
        };
        response.extensions_mut().insert(status);
        response
    }
}

/// Errors are `{"code", "message"}`, with the gRPC code.
pub fn json_refusal(status: &Status) -> Response {
    let code = match status.code() {
        Code::InvalidArgument | Code::Aborted => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let body = serde_json::json!({ "code": status.code() as i32, "message": status.message() });
    let mut response = json_response(code, body.to_string().into());
    if code == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub fn json_response(code: StatusCode, body: Bytes) -> Response {
    let headers =
        [(header::CONTENT_TYPE, "application/json"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (code, headers, body).into_response()
}
