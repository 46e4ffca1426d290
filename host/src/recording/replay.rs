//! Plays a recording again.

use std::collections::HashMap;
use std::io::Read;
use std::time::{Duration, Instant};

use limen_core::undo::fingerprint;
use limen_core::{Engine, PerceiveRequest, PerceiveResponse, Scene, SceneSource, Session};
use limen_proto::{Wire, v1};
use prost::Message;

use super::format::{Entry, Flaw, check_header};
use crate::rows::protobuf_exceeds;

/// The most agents, entities and other listed messages in one entry.
const MOST_ROWS: usize = 4_000_000;

/// A recording that is being read. It gives every tick that is whole, and then says why it ended.
pub struct Replay<R> {
    /// None once it has ended.
    file: Option<R>,
    session: Session,
    scenes: HashMap<String, Scene>,
    /// How many ticks it has given, and the time of the last.
    given: (u64, f64),
    /// The release that wrote it, once a tick has been read.
    pub release: String,
    /// Why it ended before its run did, if so.
    pub problem: Option<String>,
}

/// One tick of a recording.
pub struct ReplayedTick {
    /// As it was sent, with its scenes in full and without its state.
    pub request: PerceiveRequest,
    /// With all its tables and reasons, where that was asked for.
    pub explained: Option<PerceiveResponse>,
    /// Whether today's reply to the request differs from the recorded one.
    pub differs: bool,
    /// How long that reply took.
    pub took: Duration,
}

fn decode<W: Message + Default, T: Wire<W> + Default>(name: &str, bytes: &[u8]) -> Result<T, Flaw> {
    if protobuf_exceeds(name, bytes, MOST_ROWS) {
        return Err(Flaw::Damaged(format!("a {name} lists more than {MOST_ROWS} rows")));
    }
    let wire = W::decode(bytes).map_err(|error| Flaw::Damaged(error.to_string()))?;
    T::from_wire(wire, T::default()).map_err(|error| Flaw::Damaged(error.to_string()))
}

impl<R: Read> Replay<R> {
    /// The error says what the file is, as in "is not a Limen recording".
    pub fn open(mut file: R) -> Result<Self, String> {
        check_header(&mut file)?;
        let (session, scenes, given, release, problem) = Default::default();
        Ok(Self { file: Some(file), session, scenes, given, release, problem })
    }

    /// The next tick that has agents. `explained` is given its time, and gives the agents to explain:
    /// None for no explanation, and an empty list for all.
    pub fn next(
        &mut self,
        engine: &Engine,
        explained: impl Fn(f64) -> Option<Vec<i64>>,
    ) -> Option<ReplayedTick> {
        let problem = loop {
            let (request, recorded) = match self.read_tick() {
                Ok(tick) => tick?,
                Err(Flaw::CutShort) => break "is cut short, as by a crash".into(),
                Err(Flaw::Full) => break "reached its cap".into(),
                Err(Flaw::Damaged(cause)) => break format!("is damaged ({cause})"),
            };
            let agents = explained(request.time).filter(|_| !request.agents.is_empty());
            match self.play(engine, request, recorded, agents) {
                Ok(tick) if tick.request.agents.is_empty() => {}
                Ok(tick) => {
                    self.given = (self.given.0 + 1, tick.request.time);
                    return Some(tick);
                }
                Err(error) => break format!("has a tick that is refused ({error})"),
            }
        };
        self.file = None;
        self.problem = Some(match self.given {
            (0, _) => format!("the recording {problem} before its first tick"),
            (count, time_s) => {
                format!("the recording {problem} after tick {count}, at {time_s:.2} s")
            }
        });
        None
    }

    /// With the fingerprint of its reply.
    fn read_tick(&mut self) -> Result<Option<(PerceiveRequest, u32)>, Flaw> {
        while let Some(entry) = self.file.as_mut().map_or(Ok(None), Entry::read)? {
            match entry {
                Entry { is_full: true, .. } => return Err(Flaw::Full),
                Entry { scene: Some(bytes), digest, .. } => {
                    let source = decode::<v1::SceneSource, SceneSource>("SceneSource", &bytes)?;
                    self.scenes.insert(digest, source.into());
                }
                Entry { tick: Some(bytes), fingerprint, .. } => {
                    let mut request: PerceiveRequest =
                        decode::<v1::PerceiveRequest, _>("PerceiveRequest", &bytes)?;
                    for placed in &mut request.scenes {
                        placed.scene = self.scenes.get(&placed.digest).cloned();
                    }
                    return Ok(Some((request, fingerprint)));
                }
                Entry { release, .. } => self.release = release,
            }
        }
        Ok(None)
    }

    /// The run goes on from the request as it was sent. Reasons come from a copy of the state.
    fn play(
        &mut self,
        engine: &Engine,
        mut request: PerceiveRequest,
        recorded: u32,
        explained: Option<Vec<i64>>,
    ) -> limen_core::Result<ReplayedTick> {
        let explain = |agents| {
            let mut asking = request.clone();
            (asking.explain, asking.explain_agents, asking.events_only) = (true, agents, false);
            asking.vocabulary = PerceiveRequest::default().vocabulary;
            engine.advance(&mut self.session.clone(), &asking)
        };
        let explained = explained.map(explain).transpose()?;
        let started = Instant::now();
        let reply = engine.advance(&mut self.session, &request)?;
        let (took, differs) = (started.elapsed(), fingerprint(&reply) != recorded);
        request.state = Vec::new();
        Ok(ReplayedTick { request, explained, differs, took })
    }
}
