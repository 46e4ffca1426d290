//! PerceiveStream: one message in, one reply out, with the state kept in between.

use limen_core::{PerceiveRequest, Session};
use limen_host::Recorder;
use limen_proto::v1::{self, PerceiveStreamRequest, PerceiveStreamResponse};
use limen_proto::{Wire, to_status};

use crate::kept_rows::KeptRows;
use crate::service::Service;

const CHECKPOINT_EVERY: u32 = 100;

/// The server's side of one stream.
#[derive(Default)]
pub struct Ticks {
    session: Session,
    rows: KeptRows,
    recorder: Option<Recorder>,
    /// Of the last request that was answered.
    sequence: u64,
    since_checkpoint: u32,
}

impl Ticks {
    /// A tick that is refused gets its error inside the reply, and leaves the state and the kept
    /// rows as they were.
    pub fn answer(
        &mut self,
        service: &Service,
        request: PerceiveStreamRequest,
    ) -> PerceiveStreamResponse {
        let PerceiveStreamRequest {
            sequence,
            tick,
            checkpoint,
            checkpoint_every,
            keep_rows,
            agent_poses,
            entity_poses,
        } = request;
        self.sequence = sequence;
        let request = PerceiveRequest::from_wire(tick, PerceiveRequest::default());
        let outcome = request.and_then(|request| {
            let moves = self.rows.check(agent_poses, entity_poses, &request)?;
            let tick = |request: &_| {
                let mut advance = || service.engine.advance(&mut self.session, request);
                match &service.recordings {
                    Some(it) => it.record(&mut self.recorder, &service.engine, request, advance),
                    None => advance(),
                }
            };
            self.rows.run(request, moves, keep_rows.then_some(&service.memory), tick)
        });
        let rows_kept = self.rows.is_kept();
        let reply = PerceiveStreamResponse { sequence, rows_kept, ..Default::default() };
        match outcome {
            Ok(mut response) => {
                self.since_checkpoint += 1;
                let every = if checkpoint_every == 0 { CHECKPOINT_EVERY } else { checkpoint_every };
                if checkpoint || self.since_checkpoint >= every {
                    (response.state, self.since_checkpoint) = (self.session.state(), 0);
                }
                PerceiveStreamResponse { tick: response.into_wire(), ..reply }
            }
            Err(error) => {
                let status = to_status(&error);
                PerceiveStreamResponse {
                    error_code: status.code().into(),
                    error_message: status.message().to_owned(),
                    ..reply
                }
            }
        }
    }

    /// The last message of a stream that the server ends.
    pub fn closing(&self) -> PerceiveStreamResponse {
        let tick = v1::PerceiveResponse { state: self.session.state(), ..Default::default() };
        PerceiveStreamResponse {
            sequence: self.sequence,
            tick: Some(tick),
            closing: true,
            ..Default::default()
        }
    }
}
