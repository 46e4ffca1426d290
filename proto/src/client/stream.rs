//! The client's side of PerceiveStream. It keeps the ticks since the last checkpoint, and replays
//! them on a new stream when the old one breaks.
//!
//! A replay may take longer than one call is allowed. What a call has done of it is kept, down to
//! the message in flight, and the next call goes on from there.

use std::time::{Duration, Instant};

use limen_core::reflect::Record;
use limen_core::undo::Journal;
use limen_core::{PerceiveRequest, PerceiveResponse};

use super::link::{Link, Reply};
use super::unary::Client;
use crate::status::Failure;

/// A checkpoint is due when a replay would have this many ticks,
const LONGEST_REPLAY_TICKS: usize = 100;
/// or take the longer of these two times, of which making a checkpoint takes a twentieth at most,
const LONGEST_REPLAY: Duration = Duration::from_secs(1);
const LONGEST_REPLAY_S_PER_BYTE: f64 = 0.25e-6;
/// or take this share of the timeout.
const LONGEST_REPLAY_SHARE: f64 = 0.25;
/// A tick starts late if catching up has taken more than this share of the timeout.
const LATE_START_SHARE: f64 = 0.1;

/// A run of ticks that outlives any one connection.
#[derive(Default)]
pub struct Stream {
    /// Empty until there has been one.
    checkpoint: Vec<u8>,
    /// The ticks that were answered since.
    unconfirmed: Journal,
    /// Only while the server's state is known to follow from those two.
    replica: Option<Replica>,
    /// The last tick started late, and got no answer.
    was_rushed: bool,
}

/// An open stream, and how far its server has got.
struct Replica {
    link: Link,
    has_checkpoint: bool,
    /// How many of the unconfirmed ticks it has run, and how long they took.
    ticks_run: usize,
    cost: Duration,
    /// The message that it is to answer next.
    step: Option<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    Restore,
    Replay,
    Checkpoint,
}

impl Replica {
    fn has_run(&mut self, cost: Duration) {
        self.ticks_run += 1;
        self.cost += cost;
    }

    fn owes_checkpoint(&self, longest_replay: Duration) -> bool {
        self.ticks_run >= LONGEST_REPLAY_TICKS || self.cost > longest_replay
    }
}

fn longest_replay(checkpoint_bytes: usize, timeout: Duration) -> Duration {
    let by_size = Duration::from_secs_f64(LONGEST_REPLAY_S_PER_BYTE * checkpoint_bytes as f64);
    LONGEST_REPLAY.max(by_size).min(timeout.mul_f64(LONGEST_REPLAY_SHARE))
}

impl Stream {
    /// After a failure the tick has not happened.
    pub async fn tick(
        &mut self,
        client: &Client,
        request: PerceiveRequest,
    ) -> Result<PerceiveResponse, Failure> {
        request.validate()?;
        let (started, mut failures) = (Instant::now(), 0);
        let was_rushed = self.was_rushed;
        let persist = async {
            loop {
                match self.try_tick(client, &request, started, was_rushed).await {
                    Err(failure) => client.back_off(failure, &mut failures).await?,
                    answer => return answer,
                }
            }
        };
        let response = client.in_time(persist).await?;
        self.unconfirmed.push(request);
        let longest = longest_replay(self.checkpoint.len(), client.timeout);
        // The server makes the checkpoint while the caller gets on with its own work.
        if let Some(replica) = self.replica.as_mut().filter(|it| it.owes_checkpoint(longest)) {
            replica.step = Some(Step::Checkpoint);
            replica.link.send(&PerceiveRequest::default(), true);
        }
        Ok(response)
    }

    /// The state after the last tick that was answered.
    pub async fn state(&mut self, client: &Client) -> Result<Vec<u8>, Failure> {
        let mut failures = 0;
        let persist = async {
            while self.checkpoint.is_empty() || self.unconfirmed.tick_count() > 0 {
                if let Err(failure) = self.catch_up_once(client, Some(Step::Checkpoint)).await {
                    client.back_off(failure, &mut failures).await?;
                }
            }
            Ok(self.checkpoint.clone())
        };
        client.in_time(persist).await
    }

    /// Lets go of the connection without closing it, as a forked child must.
    pub fn abandon_connection(&mut self) {
        std::mem::forget(self.replica.take());
    }

    async fn try_tick(
        &mut self,
        client: &Client,
        request: &PerceiveRequest,
        started: Instant,
        was_rushed: bool,
    ) -> Result<PerceiveResponse, Failure> {
        while self.catch_up_once(client, None).await? {}
        // A tick that is given up costs the stream. If each call caught up and then ran out of time
        // in its tick, no tick would ever be answered, so the second such call stops here.
        let is_late = started.elapsed() > client.timeout.mul_f64(LATE_START_SHARE);
        if is_late && was_rushed {
            self.was_rushed = false;
            return Err(Failure::DeadlineExceeded(format!(
                "restoring the session left too little of {:?} for the tick; try again",
                client.timeout
            )));
        }
        // The replica is out during the tick, so that giving up drops it and stops the server.
        let mut replica = self.replica.take().expect("catching up leaves a replica");
        self.was_rushed = is_late;
        let answer = match replica.link.exchange(request, false).await? {
            Reply::Answered(response, cost) => {
                replica.has_run(cost);
                Ok(*response)
            }
            Reply::Refused(failure) => Err(failure),
            Reply::Closed(state, failure) => {
                self.confirm(state, replica.ticks_run);
                return Err(failure);
            }
        };
        (self.replica, self.was_rushed) = (Some(replica), false);
        answer
    }

    /// Takes one step towards a replica that has run every tick, or else the step `at_end`. Says
    /// whether there was any to take. Dropping the future loses no progress.
    async fn catch_up_once(
        &mut self,
        client: &Client,
        at_end: Option<Step>,
    ) -> Result<bool, Failure> {
        let replica = match &mut self.replica {
            Some(replica) => replica,
            none => none.insert(Replica {
                link: Link::open(client).await?,
                has_checkpoint: self.checkpoint.is_empty(),
                ticks_run: 0,
                cost: Duration::ZERO,
                step: None,
            }),
        };
        let longest = longest_replay(self.checkpoint.len(), client.timeout);
        replica.step = match replica.step {
            Some(in_flight) => Some(in_flight),
            None if !replica.has_checkpoint => Some(Step::Restore),
            None if replica.owes_checkpoint(longest) => Some(Step::Checkpoint),
            None if replica.ticks_run < self.unconfirmed.tick_count() => Some(Step::Replay),
            None => at_end,
        };
        let Some(step) = replica.step else { return Ok(false) };
        let mut request = PerceiveRequest::default();
        match step {
            Step::Restore => request.state.clone_from(&self.checkpoint),
            Step::Replay => request = self.unconfirmed.request(replica.ticks_run),
            Step::Checkpoint => {}
        }
        let failure = match replica.link.exchange(&request, matches!(step, Step::Checkpoint)).await
        {
            Ok(Reply::Answered(response, cost)) => {
                replica.step = None;
                match step {
                    Step::Restore => replica.has_checkpoint = true,
                    Step::Replay => replica.has_run(cost),
                    Step::Checkpoint => {
                        replica.cost = Duration::ZERO;
                        let ticks_run = std::mem::take(&mut replica.ticks_run);
                        self.confirm(response.state, ticks_run);
                    }
                }
                return Ok(true);
            }
            Ok(Reply::Closed(state, failure)) => {
                let ticks_run = replica.ticks_run;
                self.confirm(state, ticks_run);
                failure
            }
            Ok(Reply::Refused(failure)) | Err(failure) => failure,
        };
        self.replica = None;
        Err(failure)
    }

    /// `state` is that after the first `ticks` of the unconfirmed ones.
    fn confirm(&mut self, state: Vec<u8>, ticks: usize) {
        self.checkpoint = state;
        self.unconfirmed.drop_first(ticks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_state_is_fetched_less_often_unless_the_timeout_is_short() {
        let longest_s =
            |bytes, timeout_s| longest_replay(bytes, Duration::from_secs(timeout_s)).as_secs_f64();
        assert_eq!([longest_s(0, 120), longest_s(80_000_000, 120)], [1.0, 20.0]);
        assert_eq!([longest_s(0, 2), longest_s(80_000_000, 8)], [0.5, 2.0]);
    }
}
