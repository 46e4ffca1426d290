//! Which message carries each of the core's types, and with which fields.

use crate::wire::{enums, messages};

enums! {
    Frame => Frame,
    Sex => Sex,
    Behaviour => GazeBehaviour,
    GroupChange => GroupChange,
    GazeCause => GazeCause,
    EventKind => EventKind,
    ShareBy => ShareBy,
    SuspicionCause => SuspicionCause,
    AlertLevel => AlertLevel,
    AuralizeMethod => AuralizeMethod,
    Protector => Protector,
    StandardAudiogram => StandardAudiogram,
    DeafEar => DeafEar,
    Weather => AirWeather,
    Shape => VolumeShape,
    UpAxis => UpAxis,
    SightReason => SightReason,
    HearingReason => HearingReason,
    Sensor => Sensor,
    ForgettingReason => ForgettingReason,
}

// The world.
messages! {
    HearingLoss => HearingLoss { frequency, loss }
    Agent => AgentSpec {
        id, world, position, forward, up, gaze, velocity, body, team, field_of_view, field_above,
        field_below, sight_range, touch_range, acuity, magnification, light_gain, age, sex,
        audiogram, hearing_range, hearing_gain, notice_margin, distance_ratio, loss_percentile,
        noise_exposure, noise_years, standard_audiogram, protector, deaf_ear, refresh,
        threshold_factor, range_error, localization_error,
    }
    Attribute => EntityAttribute { name, value, level }
    Part => EntityPart { center, size, forward, up }
    Entity => EntitySpec {
        id, world, position, size, forward, up, velocity, kind, team, contrast, illuminance,
        attributes, priority, blocks_sight, in_scene, family, color, parts, background, clutter,
    }
    Spectrum => SpectrumSpec { levels, tone, preset, level, duration, impact }
    Impact => ImpactSpec { materials, speed, mass }
    Sound => SoundSpec {
        id, world, position, spectrum, start, duration, velocity, emitter, kind, priority,
        forward, directivity, speech, steady, default_duration,
    }
    Material => MaterialSpec {
        name, transparency, transmission_loss, absorption, scattering, stiffness, damping,
    }
    Medium => MediumSpec { name, sound_speed, absorption }
    Obstacle => BoxSpec { id, world, center, size, forward, up, material, entity, cabin }
    Volume => VolumeSpec { id, world, center, size, forward, up, shape, extinction, foliage }
    Environment => EnvironmentSpec {
        illuminance, visual_range, ambient, temperature, humidity, pressure, boxes, volumes,
        lights, ground, ground_height, medium, sun, sun_illuminance, sky_illuminance, clutter, wind,
        weather,
    }
}

// Scenes and recordings.
messages! {
    Buffer => NamedBuffer { name, data }
    MaterialRule => MaterialRule { pattern, material }
    Heightmap => HeightmapSpec { heights, columns, cell, origin }
    SceneSource => SceneSource {
        vertices, triangles, triangle_materials, materials, file, buffers, up, scale, rules,
        material, heightmap,
    }
    PlacedScene => PlacedScene { digest, scene, position, forward, up, scale }
    LoadSceneRequest => LoadSceneRequest { frame, scene }
    LoadSceneResponse => LoadSceneResponse {
        digest, triangle_count, low, high, names, unmatched, warnings,
    }
    LineOfSightRequest => LineOfSightRequest { frame, scenes, environment, world, origins, targets }
    LineOfSightResponse => LineOfSightResponse { clear }
    LightAtRequest => LightAtRequest { frame, scenes, environment, world, points }
    LightAtResponse => LightAtResponse { illuminance }
    GroundAtRequest => GroundAtRequest { frame, scenes, environment, world, points }
    GroundAtResponse => GroundAtResponse { points, found }
    PrepareRequest => PrepareRequest { frame, scenes }
    PrepareResponse => PrepareResponse { tile_count, survey_bytes }
    MeasureSpectrumRequest => MeasureSpectrumRequest { file, level }
    MeasureSpectrumResponse => MeasureSpectrumResponse { spectrum }
}

// See, Hear and Localize.
messages! {
    PairExposure => PairExposure { agent, entity, exposure }
    SeeRequest => SeeRequest {
        frame, agents, entities, scenes, environment, exposures, seed, predictable, explain,
        vocabulary,
    }
    Sighting => Sighting {
        agent, entity, level, visibility, exposure, distance, azimuth, elevation, eccentricity,
        contrast, position, point, kind, team, attributes, priority, reason, blocker,
        awareness, illuminance,
    }
    SeeResponse => SeeResponse { sightings }
    PairLoss => PairLoss { agent, sound, loss }
    HearRequest => HearRequest {
        frame, agents, sounds, scenes, environment, losses, seed, predictable, explain,
    }
    Hearing => Hearing {
        agent, sound, start, audible, noticed, margin, probability, snr, level, delay, doppler,
        kind, reason, masker, spectrum, intelligibility, excitation, threshold, loudness,
    }
    HearResponse => HearResponse { hearings }
    HearRequest => LocalizeRequest {
        frame, agents, sounds, scenes, environment, losses, seed, predictable, explain,
    }
    Bearing => Bearing {
        agent, sound, start, azimuth, elevation, distance, position, uncertainty,
        distance_uncertainty, confusion, itd, ild, level, kind, priority, reason,
        margin, noticed, intelligibility, snr, masker, loudness,
    }
    LocalizeResponse => LocalizeResponse { bearings }
    LocalizeAudioRequest => LocalizeAudioRequest { recording, samples, sample_rate }
    LocalizeAudioResponse => LocalizeAudioResponse { azimuth, itd, ild, coherence }
}

// Perceive, Steer and EditState.
messages! {
    Light => LightSpec {
        id, world, position, intensity, forward, cone, carrier, kind, hidden, start, duration,
    }
    VoluntaryGroup => VoluntaryGroup { members }
    Task => TaskSpec {
        agent, behaviour, subjects, places, criticality, limit, covert, fixed_body, distractibility,
        want_group, want_within, want_family, want_kind, want_team, groups, group_distance,
        attention_capacity, notice_time, lose_after, share_range, share_delay, reward, goal, speed,
        safety, stress, eye_height, collided, freeze_learning, ignore_kind, ignore_team,
        step_height, notice_curve, suspicious, expect, share_by, calm_time,
    }
    Heading => SteeringHeading { agent, direction, velocity, arrived }
    Observation => ObstacleObservation {
        agent, entity, azimuth, distance, size, left, right, features, category, alarm,
    }
    SteerRequest => SteerRequest {
        frame, agents, entities, scenes, environment, tasks, time, state, seed, predictable,
    }
    SteerResponse => SteerResponse { headings, observations, state }
    Group => PerceivedGroup { agent, group, center, extent, velocity, count, family, change, other }
    Glance => Glance { agent, eye, head, body, focus, subject, cause, saccade }
    Event => PerceptionEvent {
        agent, subject, sensor, kind, time, level, position, label, attribute, value,
    }
    PerceiveRequest => PerceiveRequest {
        frame, agents, entities, sounds, scenes, environment, tasks, time, state, seed, predictable,
        explain, events_only, with_motion, capacity, retention, exposures, losses, vocabulary,
        with_meters, explain_agents,
    }
    PerceiveResponse => PerceiveResponse {
        seen, heard, memory, groups, gaze, events, steering, observations, dropped, state, work,
        suspicion, awareness,
    }
    Suspicion => Suspicion { agent, level, cause, subject, position, alert }
    AwarenessMeter => AwarenessMeter { agent, entity, awareness }
    WhyRequest => WhyRequest { tick, agent, subject }
    WhyResponse => WhyResponse { text }
    Work => PerceptionWork {
        looks, pairs, rays, lit, routes, reused_routes, culled_routes, judged,
    }
    EditStateRequest => EditStateRequest {
        frame, states, keep, drop, shift_time, shift_origin, clear_memory, forget,
    }
    EditStateResponse => EditStateResponse { state, agents }
}

// Auralize.
messages! {
    AuralizeRequest => AuralizeRequest {
        frame, scenes, environment, source, listener, method, order, rays, sample_rate, duration,
        seed, binaural, recording, samples, as_heard,
    }
    Echo => Echo { delay, gain, direction, order }
    AuralizeResponse => AuralizeResponse {
        sample_rate, channels, response, audio, arrivals, gains, rt60, edt, c50, sabine, eyring,
    }
}

// Categorize and Remember.
messages! {
    CategorizeRequest => CategorizeRequest {
        features, width, agent, state, vigilance, choice, learning_rate, freeze_learning,
    }
    Assignment => Assignment { agent, category, r#match, novel }
    Category => LearntCategory { agent, category, activity, samples, weights }
    CategorizeResponse => CategorizeResponse { assignments, categories, state }
    Percept => Percept {
        agent, subject, sensor, position, precision, priority, level, kind, team, attributes,
        sound_level,
        velocity, uncertainty,
    }
    RememberRequest => RememberRequest {
        frame, sightings, bearings, percepts, time, state, capacity, retention,
    }
    Recollection => Recollection {
        agent, subject, sensor, position, precision, priority, age, level, kind, team, attributes,
        sound_level,
        velocity, predicted, uncertainty, hearsay, teller, sound,
    }
    Forgetting => Forgetting { agent, subject, sensor, reason }
    RememberResponse => RememberResponse { records, forgotten, state }
}
