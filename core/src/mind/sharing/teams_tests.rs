//! Holds the choice of news to the plain way, which weighs every record of every team-mate.

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::hearsay::{Hearsay, would_take};
use super::member::Member;
use super::teams::{Teams, is_news};
use crate::base::reflect::Choice;
use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::memory::{Memory, Sensor, Track};
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::world::{Agent, Frame, Level, Task};

const NOW_S: f64 = 100.0;
const SUBJECTS: i64 = 14;

struct Person {
    agent: Agent,
    task: Task,
    memory: Memory,
    awareness: Awareness,
    hearsay: Vec<Hearsay>,
}

fn pick<T: Clone>(random: &mut StdRng, options: &[T]) -> T {
    options[random.random_range(0..options.len())].clone()
}

fn place_of(subject: i64) -> Vec3 {
    Vec3::new(subject as f64, 5.0, 0.0)
}

/// Few values are drawn from, so that ties are common.
fn random_track(random: &mut StdRng, subject: i64, sensor: Sensor) -> Track {
    let time_s = NOW_S - pick(random, &[0.0, 0.0, 0.5, 3.0, 40.0]);
    let lead = saved::Lead { time_s: time_s + pick(random, &[0.1, 0.2]), ..Default::default() };
    let lead = random.random_bool(0.2).then_some(lead);
    Track {
        subject,
        sensor,
        time_s,
        position: place_of(subject) + Vec3::y() * pick(random, &[0.0, 0.0, 0.0, 0.6, 3.0]),
        level: pick(random, &Level::ALL[1..]),
        priority: if subject % 4 == 0 { pick(random, &[0.0, 1.0, 2.0]) } else { 0.0 },
        kind: pick(random, &["cart", "cart", "cart", ""]).into(),
        team: if subject % 3 == 0 { pick(random, &["a", "a", "b"]) } else { "" }.into(),
        teller: random.random_bool(0.2).then_some(0),
        owner: (sensor == Sensor::Hearing).then_some(subject),
        ..saved::Track { lead, ..Default::default() }.into()
    }
}

fn habituated_to(subject: i64) -> saved::Encounter {
    let motion = saved::Motion { position_m: place_of(subject).into(), ..Default::default() };
    let (motion, unchanged_s) = (Some(motion), Some(0.0));
    saved::Encounter { subject, progress: 1.0, motion, unchanged_s, ..Default::default() }
}

fn random_person(random: &mut StdRng, id: i64, side_m: f64) -> Person {
    let mut memory = Memory::new(NOW_S);
    let (mut hearsay, mut encounters) = (Vec::new(), Vec::new());
    for subject in 0..SUBJECTS {
        for sensor in [Sensor::Sight, Sensor::Hearing] {
            if random.random_bool(0.4) {
                memory.store(random_track(random, subject, sensor));
            }
            if random.random_bool(0.1) {
                let track = random_track(random, subject, sensor);
                hearsay.push(Hearsay { arrival_s: NOW_S, track });
            }
        }
        let standing = pick(random, &[0, 0, 0, 2]);
        let encounter = saved::Encounter { standing, ..habituated_to(subject) };
        encounters.extend(random.random_bool(0.6).then_some(encounter));
    }
    hearsay.sort_by_key(|told| told.track.key());
    memory.capacity = memory.tracks.len() as u32 + pick(random, &[0, 1, 3, 30]);
    let agent = Agent {
        id,
        world: pick(random, &[0, 0, 0, 1]),
        team: pick(random, &["a", "a", "a", "b", ""]).into(),
        body: Some(id),
        position: [side_m, side_m, 2.0].map(|it| random.random_range(-it..it)),
        ..Agent::default()
    };
    let task = Task {
        share_range: pick(random, &[None, None, None, Some(0.0), Some(0.5), Some(20.0), Some(1e4)]),
        share_delay: pick(random, &[0.5, 1.0]),
        ignore_kind: Vec::from_iter(random.random_bool(0.1).then(|| "cart".into())),
        ..Task::default()
    };
    Person { agent, task, memory, awareness: Awareness::restore(encounters), hearsay }
}

fn with_members<R>(people: &[Person], job: impl FnOnce(&[Member]) -> R) -> R {
    let ticks = people.iter().map(|Person { agent, task, .. }| AgentTick {
        agent,
        task,
        frame: Frame::Ros,
        position: agent.position.into(),
        now_s: NOW_S,
        before_s: NOW_S,
        last_tick_s: NOW_S,
        head_start_s: 0.0,
        is_first: false,
        seed: None,
    });
    let ticks: Vec<_> = ticks.collect();
    let members =
        people.iter().zip(&ticks).map(|(Person { memory, awareness, hearsay, .. }, tick)| Member {
            tick,
            memory,
            awareness,
            hearsay,
        });
    job(&Vec::from_iter(members))
}

fn plain_news(members: &[Member], listener: &Member) -> Vec<Hearsay> {
    let Member { tick, memory, awareness, hearsay } = *listener;
    let mates = members.iter().filter(|mate| {
        let (other, range_m) = (mate.tick.agent, mate.range_m());
        (other.world, &other.team) == (tick.agent.world, &tick.agent.team)
            && !other.team.is_empty()
            && other.id != tick.agent.id
            && range_m > 0.0
            && (mate.tick.position - tick.position).norm() <= range_m
    });
    let offers = mates.flat_map(|mate| mate.memory.tracks.iter().map(move |track| (mate, track)));
    let mut news = Vec::from_iter(offers.filter(|(mate, track)| {
        let is_worth_room = memory.has_room_to_spare()
            || track.priority > 0.0
            || memory.index_of(track.key()).is_ok()
            || !(track.team == tick.agent.team || mate.awareness.is_used_to(track, NOW_S));
        track.teller.is_none()
            && hearsay.iter().all(|told| told.track.key() != track.key())
            && would_take(track, memory, awareness, tick)
            && is_worth_room
    }));
    news.sort_by(|(_, a), (_, b)| a.key().cmp(&b.key()).then(b.time_s.total_cmp(&a.time_s)));
    news.dedup_by_key(|(_, track)| track.key());
    news.sort_by(|(_, a), (_, b)| {
        b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s))
    });
    news.truncate((memory.capacity as usize).saturating_sub(hearsay.len()));
    let message = |(mate, track): (&Member, &Track)| Hearsay {
        arrival_s: NOW_S + mate.tick.task.share_delay,
        track: Track { teller: Some(mate.tick.agent.id), ..track.clone() },
    };
    news.into_iter().map(message).collect()
}

#[test]
fn the_news_is_that_of_the_plain_way() {
    let (mut random, mut told) = (StdRng::seed_from_u64(13), 0);
    for trial in 0..90 {
        let side_m = [3.0, 30.0, 150.0][trial as usize % 3];
        let people =
            Vec::from_iter((0..2 * trial).map(|id| random_person(&mut random, id, side_m)));
        with_members(&people, |members| {
            let teams = Teams::new(members.iter().copied());
            for listener in members {
                let [news, plain] = [teams.news_for(*listener), plain_news(members, listener)]
                    .map(|news| Vec::from_iter(news.iter().map(saved::Hearsay::from)));
                assert_eq!(news, plain);
                told += news.len();
            }
        });
    }
    assert!(told > 10_000, "{told}");
}

/// For each listener of a team whose every member knows half the subjects: the records that it
/// weighs one by one, and the news that it gets.
fn weighed_and_told(count: i64, change: impl Fn(&mut Person)) -> (f64, f64) {
    let mut random = StdRng::seed_from_u64(3);
    let person = |id| {
        let mut memory = Memory::new(NOW_S);
        for subject in (id % 2..SUBJECTS).step_by(2) {
            let (position, kind) = (place_of(subject), "cart".into());
            memory.store(Track { subject, position, kind, time_s: NOW_S, ..Track::default() });
        }
        let position = [20.0, 20.0, 1.0].map(|it| random.random_range(0.0..it));
        let agent = Agent { id, position, team: "a".into(), ..Agent::default() };
        let (task, awareness) = Default::default();
        let mut person = Person { agent, task, memory, awareness, hearsay: Vec::new() };
        change(&mut person);
        person
    };
    with_members(&Vec::from_iter((0..count).map(person)), |members| {
        let (teams, mut weighed, mut told) = (Teams::new(members.iter().copied()), 0, 0);
        for listener in members {
            let news = teams.news_by(listener, |offer| {
                weighed += 1;
                is_news(offer, listener)
            });
            told += news.len();
        }
        (f64::from(weighed) / count as f64, told as f64 / count as f64)
    })
}

#[test]
fn a_listener_weighs_no_more_records_in_a_larger_team() {
    let used_to_all = || Awareness::restore((0..SUBJECTS).map(habituated_to).collect());
    for count in [10, 1000] {
        assert_eq!(weighed_and_told(count, |_| ()), (7.0, 7.0));
        assert_eq!(weighed_and_told(count, |it| it.memory.capacity = 7), (0.0, 0.0));
        assert_eq!(weighed_and_told(count, |it| it.awareness = used_to_all()), (0.0, 0.0));
        let ignoring = |it: &mut Person| it.task.ignore_kind.push("cart".into());
        assert_eq!(weighed_and_told(count, ignoring), (0.0, 0.0));
        let mates_in_a_crowded_memory = |it: &mut Person| {
            it.memory.capacity = 8;
            it.memory.tracks.iter_mut().for_each(|track| track.team = "a".into());
        };
        assert_eq!(weighed_and_told(count, mates_in_a_crowded_memory), (0.0, 0.0));
    }
}
