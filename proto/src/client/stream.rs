//! The client's side of PerceiveStream. It keeps the ticks since the last checkpoint, and replays
//! them on a new stream when the old one breaks.

use limen_core::reflect::Record;
use limen_core::{Error, PerceiveRequest, PerceiveResponse};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::{Status, Streaming};

use super::unary::{Client, decode};
use crate::codec::Verbatim;
use crate::status::Failure;
use crate::v1::{PerceiveStreamRequest, PerceiveStreamResponse};
use crate::wire::Wire;

/// The most ticks that are ever replayed.
const CHECKPOINT_EVERY: usize = 100;

/// A run of ticks that outlives any one connection.
#[derive(Default)]
pub struct Stream {
    checkpoint: Vec<u8>,
    /// The ticks that were answered since.
    unconfirmed: Vec<PerceiveRequest>,
    /// Only while the server's state is known to follow from those two.
    link: Option<Link>,
}

struct Link {
    requests: UnboundedSender<Bytes>,
    replies: Streaming<Bytes>,
    sequence: u64,
    /// The state that the server gave when it closed the stream.
    parting_state: Option<Vec<u8>>,
}

impl Stream {
    /// The reply has a state only with `checkpoint`. After a failure the tick has not happened.
    pub async fn tick(
        &mut self,
        client: &Client,
        request: PerceiveRequest,
        checkpoint: bool,
    ) -> Result<PerceiveResponse, Failure> {
        request.validate()?;
        let is_due = checkpoint || self.unconfirmed.len() + 1 >= CHECKPOINT_EVERY;
        let persist = async {
            let mut failures = 0;
            loop {
                match self.attempt(client, &request, is_due).await {
                    Err(failure) => client.back_off(failure, &mut failures).await?,
                    answer => return answer,
                }
            }
        };
        let mut response = client.in_time(persist).await?;
        if is_due {
            self.checkpoint = if checkpoint {
                response.state.clone()
            } else {
                std::mem::take(&mut response.state)
            };
            self.unconfirmed.clear();
        } else {
            self.unconfirmed.push(request);
        }
        Ok(response)
    }

    /// Lets go of the connection without closing it, as a forked child must.
    pub fn abandon_connection(&mut self) {
        std::mem::forget(self.link.take());
    }

    async fn attempt(
        &mut self,
        client: &Client,
        request: &PerceiveRequest,
        checkpoint: bool,
    ) -> Result<PerceiveResponse, Failure> {
        // The link is out while it is in use, so one that is interrupted is never used again.
        let mut link = match self.link.take() {
            Some(link) => link,
            None => self.reconnect(client).await?,
        };
        let answer = link.exchange(request, checkpoint).await;
        if let Some(state) = link.parting_state.take() {
            self.checkpoint = state;
            self.unconfirmed.clear();
        } else if matches!(answer, Ok(_) | Err(Failure::Refused(Error::InvalidInput(_)))) {
            self.link = Some(link);
        }
        answer
    }

    async fn reconnect(&self, client: &Client) -> Result<Link, Failure> {
        let (requests, outgoing) = unbounded_channel();
        let path = PathAndQuery::from_static("/limen.v1.Perception/PerceiveStream");
        let outgoing = client.request(UnboundedReceiverStream::new(outgoing));
        let replies = client.ready().await?.streaming(outgoing, path, Verbatim).await?.into_inner();
        let mut link = Link { requests, replies, sequence: 0, parting_state: None };
        let mut restore = PerceiveRequest::default();
        restore.state.clone_from(&self.checkpoint);
        for request in [&restore].into_iter().chain(&self.unconfirmed) {
            link.exchange(request, false).await?;
        }
        Ok(link)
    }
}

impl Link {
    /// A scene that this replica lacks goes inline, since LoadScene might reach another one.
    async fn exchange(
        &mut self,
        request: &PerceiveRequest,
        checkpoint: bool,
    ) -> Result<PerceiveResponse, Failure> {
        let mut missing = Vec::new();
        loop {
            let mut outgoing = request.clone();
            for placed in &mut outgoing.scenes {
                if let Some(scene) = &placed.scene {
                    placed.digest = scene.digest(request.frame).to_owned();
                }
                placed.scene.take_if(|_| !missing.contains(&placed.digest));
            }
            match self.send(outgoing, checkpoint).await {
                Err(Failure::Refused(Error::UnknownScenes(more)))
                    if !more.iter().all(|digest| missing.contains(digest)) =>
                {
                    missing.extend(more)
                }
                answer => return answer,
            }
        }
    }

    async fn send(
        &mut self,
        request: PerceiveRequest,
        checkpoint: bool,
    ) -> Result<PerceiveResponse, Failure> {
        self.sequence += 1;
        let message = PerceiveStreamRequest {
            sequence: self.sequence,
            tick: request.into_wire(),
            checkpoint,
            checkpoint_every: u32::MAX,
        };
        // If the stream has ended, its replies say why.
        let _ = self.requests.send(message.encode_to_vec().into());
        while let Some(reply) = self.replies.message().await? {
            let reply: PerceiveStreamResponse = decode(reply)?;
            if reply.closing {
                self.parting_state = reply
                    .tick
                    .filter(|_| reply.sequence + 1 == self.sequence)
                    .map(|tick| tick.state);
            } else if reply.sequence == self.sequence {
                return match reply.error_code {
                    0 => Ok(Wire::from_wire(reply.tick, PerceiveResponse::default())?),
                    code => Err(Status::new(code.into(), reply.error_message).into()),
                };
            }
        }
        Err(Failure::Unavailable("the server ended the stream".to_owned()))
    }
}
