//! Every route, and the layers in front of it.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderName, Method, header};
use axum::middleware::{from_fn_with_state, map_request};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, any, get, post};
use limen_proto::{Call, call, each_call};
use tonic::Status;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use crate::admission;
use crate::auth::{self, Auth};
use crate::error::AnyError;
use crate::protocol::{Protocol, json_refusal};
use crate::service::{Answer, Route, Service};
use crate::{conversation, grpc, json, observation, origin};

const SERVICE: &str = "limen.v1.Perception";
const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(3600);

/// A call of the service, under both its paths.
struct UnaryCall {
    name: &'static str,
    grpc_path: &'static str,
    json_path: &'static str,
    protobuf: Answer,
    json: Answer,
}

macro_rules! unary_calls {
    ($($name:ident $method:ident($core:ident, $request:ident) -> $response:ident $(, $scenes:ident)?;)*) => {
        &[$(UnaryCall {
            name: stringify!($name),
            grpc_path: call::$name::PATH,
            json_path: concat!("/v1/", stringify!($method)),
            protobuf: |service, bytes| grpc::answer::<call::$name>(service, stringify!($request), bytes),
            json: |service, bytes| json::answer::<call::$name>(service, stringify!($request), bytes),
        }),*]
    };
}

const UNARY_CALLS: &[UnaryCall] = each_call!(unary_calls);

pub async fn router(service: &Arc<Service>, auth: Auth) -> Result<Router, AnyError> {
    let auth = Arc::new(auth);
    let (mut grpc_routes, mut json_routes) =
        (standard_services(service, &auth).await?, Router::new());
    for UnaryCall { name, grpc_path, json_path, protobuf, json } in UNARY_CALLS {
        let route = Route { service: Arc::clone(service), call: name, is_stream: false };
        let handler = post(|seat, request| grpc::unary(*protobuf, seat, request));
        grpc_routes = grpc_routes.route(grpc_path, guard(route.clone(), &auth, handler));
        let handler = post(|seat, body| json::unary(*json, seat, body));
        json_routes = json_routes.route(json_path, guard(route, &auth, handler));
    }
    json_routes = json_routes.route("/v1/{*rest}", any(no_such_route));
    let route = Route { service: Arc::clone(service), call: "PerceiveStream", is_stream: true };
    let path = format!("/{SERVICE}/{}", route.call);
    grpc_routes = grpc_routes.route(&path, guard(route, &auth, post(conversation::open)));
    let origins = service.options.cors_origin.clone();
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::list(origins))
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(
            ["grpc-status", "grpc-message", grpc::ACCEPT_ENCODING].map(HeaderName::from_static),
        )
        .max_age(PREFLIGHT_LIFETIME);
    // The gRPC-Web layer refuses all other HTTP/1.1, so the other routes are added outside it.
    Ok(grpc_routes
        .layer(tonic_web::GrpcWebLayer::new())
        .merge(json_routes)
        .route("/healthz", get("ok\n"))
        .route("/metrics", get(metrics_page).with_state(Arc::clone(service)))
        .layer(map_request(Protocol::note))
        .layer(cors))
}

/// Health, which is open to probes, and reflection, which is not.
async fn standard_services(service: &Service, auth: &Arc<Auth>) -> Result<Router, AnyError> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_service_status(SERVICE, ServingStatus::Serving).await;
    let draining = service.draining.clone();
    tokio::spawn(async move {
        draining.cancelled().await;
        for name in ["", SERVICE] {
            health.set_service_status(name, ServingStatus::NotServing).await;
        }
    });
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(limen_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let guarded = Routes::new(reflection().build_v1()?.accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha()?.accept_compressed(Gzip))
        .into_axum_router()
        .route_layer(from_fn_with_state(Arc::clone(auth), auth::layer));
    Ok(Routes::from(guarded).add_service(health_service.accept_compressed(Gzip)).into_axum_router())
}

/// The layer added last sees a request first.
fn guard(route: Route, auth: &Arc<Auth>, handler: MethodRouter) -> MethodRouter {
    handler
        .route_layer(from_fn_with_state(route.clone(), admission::deadline))
        .route_layer(from_fn_with_state(route.clone(), admission::seat))
        .route_layer(from_fn_with_state(Arc::clone(auth), auth::layer))
        .route_layer(from_fn_with_state(route.clone(), origin::layer))
        .route_layer(from_fn_with_state(route, observation::layer))
}

async fn metrics_page(State(service): State<Arc<Service>>) -> impl IntoResponse {
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, content_type)], service.metrics.text())
}

async fn no_such_route() -> impl IntoResponse {
    let paths: Vec<&str> = UNARY_CALLS.iter().map(|call| call.json_path).collect();
    json_refusal(&Status::not_found(format!("no such route; POST to one of {}", paths.join(" "))))
}
