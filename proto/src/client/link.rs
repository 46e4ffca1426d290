//! One open PerceiveStream, with at most one message in flight. A wait for its reply may be given
//! up, and taken up again later.

use std::time::{Duration, Instant};

use limen_core::undo::{Posed, without_rows};
use limen_core::{Agent, Entity, Error, PerceiveRequest, PerceiveResponse};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::{Status, Streaming};

use super::unary::{Client, decode};
use crate::codec::Verbatim;
use crate::status::Failure;
use crate::v1::{PerceiveStreamRequest, PerceiveStreamResponse, PoseColumns};
use crate::wire::Wire;

pub struct Link {
    requests: UnboundedSender<Bytes>,
    replies: Streaming<Bytes>,
    sequence: u64,
    /// When the message in flight was sent.
    sent: Option<Instant>,
    /// The digests of the scenes that this replica has asked for, for the tick in hand.
    missing: Vec<String>,
    /// What the server keeps, if the message in flight is answered. They are empty where that is
    /// nothing, or is not known.
    agents: Vec<Agent>,
    entities: Vec<Entity>,
}

pub enum Reply {
    /// With the time from the message to its reply.
    Answered(Box<PerceiveResponse>, Duration),
    /// The stream goes on, with its state as it was.
    Refused(Failure),
    /// The server ended the stream before this message, and left its state.
    Closed(Vec<u8>, Failure),
}

impl Link {
    pub async fn open(client: &Client) -> Result<Self, Failure> {
        let (requests, outgoing) = unbounded_channel();
        let path = PathAndQuery::from_static("/limen.v1.Perception/PerceiveStream");
        let outgoing = client.request(UnboundedReceiverStream::new(outgoing));
        let replies = client.ready().await?.streaming(outgoing, path, Verbatim).await?.into_inner();
        Ok(Self {
            requests,
            replies,
            sequence: 0,
            sent: None,
            missing: Vec::new(),
            agents: Vec::new(),
            entities: Vec::new(),
        })
    }

    /// Sends a message, unless an earlier call has. The link is of no use after an error.
    pub async fn exchange(
        &mut self,
        request: &PerceiveRequest,
        checkpoint: bool,
    ) -> Result<Reply, Failure> {
        loop {
            let sent = self.send(request, checkpoint);
            let reply = self.receive(sent).await?;
            self.sent = None;
            match reply {
                // They go inline, since LoadScene might reach another replica.
                Reply::Refused(Failure::Refused(Error::UnknownScenes(more)))
                    if !more.iter().all(|digest| self.missing.contains(digest)) =>
                {
                    self.missing.extend(more)
                }
                reply => {
                    self.missing.clear();
                    return Ok(reply);
                }
            }
        }
    }

    /// Starts an exchange if none is under way, and tells when it started.
    pub fn send(&mut self, request: &PerceiveRequest, checkpoint: bool) -> Instant {
        if let Some(sent) = self.sent {
            return sent;
        }
        let (mut agent_poses, mut entity_poses) = (None, None);
        // A tick without agents leaves the kept rows as they are.
        if !request.agents.is_empty() {
            agent_poses = columns_for(&request.agents, &mut self.agents);
            entity_poses = columns_for(&request.entities, &mut self.entities);
        }
        let mut outgoing = without_rows(request);
        if agent_poses.is_none() {
            outgoing.agents.clone_from(&request.agents);
        }
        if entity_poses.is_none() {
            outgoing.entities.clone_from(&request.entities);
        }
        for placed in &mut outgoing.scenes {
            if let Some(scene) = &placed.scene {
                placed.digest = scene.digest(request.frame).to_owned();
            }
            placed.scene.take_if(|_| !self.missing.contains(&placed.digest));
        }
        self.sequence += 1;
        let message = PerceiveStreamRequest {
            sequence: self.sequence,
            tick: outgoing.into_wire(),
            checkpoint,
            checkpoint_every: u32::MAX,
            keep_rows: true,
            agent_poses,
            entity_poses,
        };
        // If the stream has ended, its replies say why.
        let _ = self.requests.send(message.encode_to_vec().into());
        *self.sent.insert(Instant::now())
    }

    async fn receive(&mut self, sent: Instant) -> Result<Reply, Failure> {
        let ended = || Failure::Unavailable("the server ended the stream".to_owned());
        let reply: PerceiveStreamResponse =
            decode(self.replies.message().await?.ok_or_else(ended)?)?;
        // A closing message names the last one that was answered.
        if reply.sequence != self.sequence - u64::from(reply.closing) {
            return Err(Failure::Unavailable("the server's replies are out of order".to_owned()));
        }
        if !reply.rows_kept || reply.error_code != 0 {
            (self.agents, self.entities) = Default::default();
        }
        Ok(if reply.closing {
            let cause = self.replies.message().await.err().map_or_else(ended, Failure::from);
            Reply::Closed(reply.tick.ok_or_else(ended)?.state, cause)
        } else if reply.error_code == 0 {
            let response = Wire::from_wire(reply.tick, PerceiveResponse::default())?;
            Reply::Answered(Box::new(response), sent.elapsed())
        } else {
            Reply::Refused(Status::new(reply.error_code.into(), reply.error_message).into())
        })
    }
}

/// None unless `rows` differ from `kept` only in their poses. Either way they are kept from now on.
fn columns_for<R: Posed>(rows: &[R], kept: &mut Vec<R>) -> Option<PoseColumns> {
    PoseColumns::of(R::follow(kept, rows)?, rows.len())
}
