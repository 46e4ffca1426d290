// What goes into a tick and what comes out, in centimetres and Unreal's axes. Each `settings` is a
// JSON object with further fields of that row's message in the schema, or empty.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace limen::game {

using Id = std::int64_t;

struct Vec {
    double x = 0, y = 0, z = 0;
};

inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec operator*(Vec a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline Vec operator-(Vec a, Vec b) { return a + b * -1; }

struct Member {
    Id id = 0;
    Vec position, forward{1, 0, 0}, up{0, 0, 1};
    // The world fills it in.
    Vec velocity;
    std::string settings;
};

struct Agent : Member {
    std::optional<Id> body;
    std::string team;
    double field_of_view_deg = 0, refresh_s = 0, localization_error = 1;
    // A distance and then seconds, for each point.
    std::vector<double> notice_curve;
    std::vector<Id> expect;
    bool is_suspicious = false, shares_by_voice = false;
    // Further fields of its TaskSpec.
    std::string task;
};

struct Entity : Member {
    std::string kind, team;
    Vec size{30, 50, 180};
    double priority = 0;
    bool measures_light = false;
};

struct Sound : Member {
    std::string preset, kind;
    double level_db = 0, duration_s = 0, directivity_db = 0;
    std::optional<Id> emitter;
    bool is_steady = false;
    // The world fills it in.
    double start_s = 0;
};

struct Box : Member {
    Vec size;
    std::string material;
};

struct Lamp : Member {
    double candelas = 0, cone_deg = 0;
};

struct Sun {
    // The way in which it shines.
    Vec forward;
    double lux = 0;
};

struct Snapshot {
    std::vector<Agent> agents;
    std::vector<Entity> entities;
    // Silent ones too, so that their first sound has a velocity.
    std::vector<Sound> sounds;
    std::vector<Box> boxes;
    std::vector<Lamp> lamps;
    // Only the brightest counts.
    std::vector<Sun> suns;
    double illuminance_lux = 10000;
    std::string ambient, environment, settings;
    bool is_predictable = false, with_beliefs = false;
};

// The numbers are the schema's.
enum class EventKind {
    kUnknown, kNoticed, kLevelChanged, kAttributeChanged, kLost, kHeard, kForgotten, kTold, kMissing,
    kSuspicious, kAlerted, kCalmed,
};

struct Event {
    EventKind kind = EventKind::kUnknown;
    Id agent = 0, subject = 0;
    bool is_sound = false;
    double time_s = 0;
    int level = 0;
    Vec position;
    std::string label, attribute, value;
};

struct Belief {
    Id subject = 0;
    bool is_sound = false, is_hearsay = false;
    Vec predicted;
    double uncertainty = 0, age_s = 0;
    std::string kind;
};

struct Mind {
    Vec eye, head, body, focus, suspected_place;
    double suspicion = 0;
    std::map<Id, double> awareness;
    std::vector<Belief> beliefs;
};

// What became of a tick. After an error the state is as it was, and all else is empty.
struct Report {
    std::string error;
    std::vector<Event> events;
    std::map<Id, Mind> minds;
    // Of the entities that measure light.
    std::map<Id, double> illuminance_lux;
};

}  // namespace limen::game
