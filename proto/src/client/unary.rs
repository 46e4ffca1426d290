//! The connection, and single calls over it with their retries.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use limen_core::reflect::Record;
use limen_core::{Error, LoadSceneRequest};
use prost::Message;
use prost::bytes::Bytes;
use tokio::time::Instant;
use tonic::Status;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use crate::calls::Call;
use crate::calls::call::LoadScene;
use crate::codec::Verbatim;
use crate::status::Failure;
use crate::wire::Wire;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// While a call waits, pings find a server that vanished without closing.
const PING_INTERVAL: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_TIMEOUT_S: f64 = 1e7;
/// The server is told a slightly later deadline, so that the client's own always ends the wait.
const DEADLINE_MARGIN: Duration = Duration::from_millis(20);

/// How to reach a server. It has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct ClientSettings {
    /// `HOST:PORT`, or `https://HOST:PORT` for TLS.
    pub address: String,
    /// The bearer token, or nothing.
    pub token: String,
    /// The authorities to trust, in PEM, or nothing for the system's.
    pub ca: Vec<u8>,
    /// The client's certificate chain, in PEM, or nothing.
    pub certificate: Vec<u8>,
    /// Its private key, in PEM.
    pub key: Vec<u8>,
    /// For one call, with its retries and uploads.
    pub timeout_s: f64,
    /// Further tries while the server is away or full.
    pub retries: u32,
}

fn invalid(problem: impl Into<String>) -> Failure {
    Error::InvalidInput(problem.into()).into()
}

impl ClientSettings {
    fn endpoint(&self) -> Result<Endpoint, Failure> {
        let Self { address, ca, certificate, key, .. } = self;
        let has_pem = [ca, certificate, key].iter().any(|pem| !pem.is_empty());
        let uri = match address.contains("://") {
            true => address.clone(),
            false => format!("{}://{address}", if has_pem { "https" } else { "http" }),
        };
        let malformed =
            || invalid(format!("address: must be HOST:PORT or https://HOST:PORT, not {address:?}"));
        let endpoint = Endpoint::from_shared(uri).map_err(|_| malformed())?;
        match endpoint.uri().scheme_str() {
            Some("http") if has_pem => Err(invalid("address: certificates need https://")),
            Some("http") => Ok(endpoint),
            Some("https") => endpoint.tls_config(self.tls()?).map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                invalid(format!("ca, certificate or key: cannot be used: {cause}"))
            }),
            _ => Err(malformed()),
        }
    }

    fn tls(&self) -> Result<ClientTlsConfig, Failure> {
        let tls = match self.ca.is_empty() {
            true => ClientTlsConfig::new().with_native_roots(),
            false => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&self.ca)),
        };
        match (self.certificate.is_empty(), self.key.is_empty()) {
            (true, true) => Ok(tls),
            (false, false) => Ok(tls.identity(Identity::from_pem(&self.certificate, &self.key))),
            _ => Err(invalid("certificate and key: give both or neither")),
        }
    }

    fn authorization(&self) -> Result<Option<AsciiMetadataValue>, Failure> {
        let token = self.token.trim();
        let mut value = AsciiMetadataValue::try_from(format!("Bearer {token}"))
            .ok()
            .filter(|_| token.bytes().all(|byte| byte.is_ascii_graphic()))
            .ok_or_else(|| invalid("token: must be visible ASCII characters"))?;
        value.set_sensitive(true);
        Ok((!token.is_empty()).then_some(value))
    }
}

/// A connection that is made when first needed, and again after it breaks.
#[derive(Clone)]
pub struct Client {
    grpc: Grpc<Channel>,
    authorization: Option<AsciiMetadataValue>,
    pub(super) timeout: Duration,
    retries: u32,
}

impl Client {
    /// It must be called, and used, inside a tokio runtime.
    pub fn new(settings: &ClientSettings) -> Result<Self, Failure> {
        if !(settings.timeout_s > 0.0 && settings.timeout_s <= LONGEST_TIMEOUT_S) {
            return Err(invalid(format!(
                "timeout: must be above 0 and at most {LONGEST_TIMEOUT_S} seconds, not {}",
                settings.timeout_s
            )));
        }
        let channel = settings
            .endpoint()?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_adaptive_window(true)
            .http2_keep_alive_interval(PING_INTERVAL)
            .connect_lazy();
        Ok(Self {
            grpc: Grpc::new(channel).max_decoding_message_size(usize::MAX),
            authorization: settings.authorization()?,
            timeout: Duration::from_secs_f64(settings.timeout_s),
            retries: settings.retries,
        })
    }

    /// Answers within the timeout. A reply depends only on its request, so any call may be retried.
    pub async fn call<C: Call>(&self, request: C::Request) -> Result<C::Response, Failure> {
        // A zero that is wrong here would mean "the default" once it was sent.
        request.validate()?;
        let deadline = Instant::now() + self.timeout;
        self.in_time(self.with_scenes::<C>(request, deadline)).await
    }

    /// Names scenes by digest. Those that the replica lacks are loaded, and if the next replica
    /// lacks them too they go inline.
    async fn with_scenes<C: Call>(
        &self,
        mut request: C::Request,
        deadline: Instant,
    ) -> Result<C::Response, Failure> {
        let (frame, placements) = C::scenes(&mut request);
        let mut held_back = Vec::new();
        for placed in placements {
            if let Some(scene) = &placed.scene {
                placed.digest = scene.digest(frame).to_owned();
            }
            held_back.push(placed.scene.take());
        }
        let mut loaded = HashSet::new();
        loop {
            let missing = match self.send::<C>(&request, deadline).await {
                Err(Failure::Refused(Error::UnknownScenes(missing))) => missing,
                answer => return answer,
            };
            let mut supplied = HashSet::new();
            for (placed, held) in C::scenes(&mut request).1.iter_mut().zip(&mut held_back) {
                let Some(scene) = held else { continue };
                if !missing.contains(&placed.digest) || !supplied.insert(placed.digest.clone()) {
                    continue;
                }
                if loaded.insert(placed.digest.clone()) {
                    let mut load = LoadSceneRequest::default();
                    (load.frame, load.scene) = (frame, scene.clone());
                    self.send::<LoadScene>(&load, deadline).await?;
                } else {
                    placed.scene = held.take();
                }
            }
            if supplied.is_empty() {
                return Err(Error::UnknownScenes(missing).into());
            }
        }
    }

    async fn send<C: Call>(
        &self,
        request: &C::Request,
        deadline: Instant,
    ) -> Result<C::Response, Failure> {
        let message = request.clone().into_wire().encode_to_vec();
        let reply = self.exchange(C::PATH, message.into(), deadline).await?;
        Ok(Wire::from_wire(decode::<C::WireResponse>(reply)?, C::Response::default())?)
    }

    async fn exchange(
        &self,
        path: &'static str,
        message: Bytes,
        deadline: Instant,
    ) -> Result<Bytes, Failure> {
        let mut failures = 0;
        loop {
            let mut request = self.request(message.clone());
            request
                .set_timeout(deadline.saturating_duration_since(Instant::now()) + DEADLINE_MARGIN);
            let path = PathAndQuery::from_static(path);
            let sent = async { Ok(self.ready().await?.unary(request, path, Verbatim).await?) };
            match sent.await {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(failure) => self.back_off(failure, &mut failures).await?,
            }
        }
    }

    pub(crate) async fn ready(&self) -> Result<Grpc<Channel>, Failure> {
        let mut grpc = self.grpc.clone();
        grpc.ready().await.map_err(|error| Failure::Unavailable(error.to_string()))?;
        Ok(grpc)
    }

    /// A message with the caller's credentials.
    pub(crate) fn request<T>(&self, message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        if let Some(authorization) = &self.authorization {
            request.metadata_mut().insert("authorization", authorization.clone());
        }
        request
    }

    pub(crate) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let late = || Failure::DeadlineExceeded(format!("no answer within {:?}", self.timeout));
        let started = Instant::now();
        match tokio::time::timeout(self.timeout, work).await {
            // On a busy machine the transport's own timer can be noticed first.
            Ok(Err(failure)) if failure.is_transient() && started.elapsed() >= self.timeout => {
                Err(late())
            }
            Ok(outcome) => outcome,
            Err(_) => Err(late()),
        }
    }

    /// Waits before the next try, or hands `failure` back if there is to be none.
    pub(crate) async fn back_off(
        &self,
        failure: Failure,
        failures: &mut u32,
    ) -> Result<(), Failure> {
        if !failure.is_transient() || *failures >= self.retries {
            return Err(failure);
        }
        let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(*failures)).min(LONGEST_PAUSE);
        *failures += 1;
        // Clients that were refused together must not come back together.
        let luck = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
        tokio::time::sleep(pause.mul_f64(0.5 + luck / 2.0)).await;
        Ok(())
    }
}

pub(super) fn decode<M: Message + Default>(reply: Bytes) -> Result<M, Failure> {
    M::decode(reply).map_err(|error| Status::internal(error.to_string()).into())
}
