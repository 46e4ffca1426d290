// Runs the plugin's logic, and prints what test_unreal.py judges. The argument is a folder to record in.
#include <cmath>
#include <iomanip>
#include <iostream>

// One translation unit, since the headers take most of the time to compile.
#include "Json.cpp"
#include "Library.cpp"
#include "Perception.cpp"
#include "Triangles.cpp"

using namespace limen::game;
using Texts = std::vector<std::string>;

constexpr double kTickS = 1 / 16.0;

static std::ostream& operator<<(std::ostream& out, Vec it) { return out << '[' << it.x << ',' << it.y << ',' << it.z << ']'; }

static std::ostream& operator<<(std::ostream& out, const Texts& texts) {
    out << '[';
    for (const auto& it : texts) out << (&it == texts.data() ? "" : ",") << std::quoted(it);
    return out << ']';
}

template <class First, class... Rest>
static void Print(const char* name, const First& first, const Rest&... rest) {
    std::cout << "result {\"" << name << "\":[" << first;
    ((std::cout << ',' << rest), ...);
    std::cout << "]}\n";
}

static Triangles Wall() {
    Triangles wall;
    wall.SetMaterial("brick");
    wall.AddBox({{800, 0, 150}}, {25, 400, 300});
    return wall;
}

static Sound Noise(const char* preset, Vec position = {0, 200, 0}) {
    Sound it;
    it.id = 3;
    it.preset = preset;
    it.position = position;
    return it;
}

// A guard at the origin faces +X, with a thief 10 m ahead. There are 16 ticks in a second.
struct Stage {
    explicit Stage(const json::Options& options = {}) : perception(options) {
        world.is_predictable = true;
        guard().id = 1;
        guard().position = {0, 0, 162.5};
        thief().id = 2;
        thief().kind = "thief";
        thief().position = {1000, 0, 0};
    }

    Agent& guard() { return world.agents.empty() ? world.agents.emplace_back() : world.agents[0]; }
    Entity& thief() { return world.entities.empty() ? world.entities.emplace_back() : world.entities[0]; }

    void Take(std::optional<Report> given) {
        if (!given) return;
        report = std::move(*given);
        if (!report.error.empty()) events.push_back(report.error);
        for (const Event& it : report.events) {
            if (it.kind != EventKind::kLevelChanged) events.push_back(json::kEventKinds[int(it.kind)] + (" " + std::to_string(it.subject)));
        }
    }

    void Start() {
        Take(perception.Advance(kTickS));
        if (perception.IsDue(16)) perception.Send(world);
    }

    void Finish() {
        perception.Wait();
        Take(perception.Advance(0));
    }

    Texts After(double seconds) {
        for (int n = 0; n < std::lround(seconds / kTickS); ++n) {
            Start();
            Finish();
        }
        return std::exchange(events, {});
    }

    Perception perception;
    Snapshot world;
    Report report;
    Texts events;
};

// That of story.py.
static void Story() {
    Stage it;
    it.perception.SetLevel("yard", Wall());
    it.world.illuminance_lux = 0.002;
    Lamp& lamp = it.world.lamps.emplace_back();
    lamp.id = 9;
    lamp.position = {800, 400, 300};
    lamp.candelas = 30;
    Sound shout = Noise("shout", {1000, 0, 150});
    shout.forward = {0, -1, 0};
    shout.duration_s = 0.25;
    shout.directivity_db = 60;
    for (int tick = 1; tick <= 88; ++tick) {
        const double time_s = tick * kTickS;
        it.thief().position.y = 100 * std::clamp(std::min(2 * (time_s - 1), 4 * (4.5 - time_s)), 0.0, 4.0);
        if (tick == 9) it.perception.Play(shout);
        it.After(kTickS);
        for (const Event& row : it.report.events) {
            std::cout << "event " << json::kEventKinds[int(row.kind)] << ' ' << row.subject << ' ' << row.time_s << ' '
                      << row.position.x << ' ' << row.position.y << ' ' << row.position.z << '\n';
        }
    }
}

static void Streaming() {
    Stage it;
    it.perception.SetLevel("yard", Wall());
    it.perception.SetLevel("empty", {});
    const bool was_prepared = it.perception.IsPrepared();
    const Texts hidden = it.After(1);
    while (!it.perception.IsPrepared()) std::this_thread::yield();
    it.perception.RemoveLevel("yard");
    const Texts seen = it.After(1);
    it.perception.SetLevel("yard", Wall());
    Print("streaming", was_prepared, hidden, seen, it.After(2));
}

static void Door() {
    Stage it;
    Box& door = it.world.boxes.emplace_back();
    door.position = {500, 0, 150};
    door.size = {5, 200, 300};
    const Texts shut = it.After(1);
    door.position.y = 100;
    door.forward = {0, 1, 0};
    Print("door", shut, it.After(1));
}

static void Sounds() {
    Stage it;
    it.world.entities.clear();
    for (const char* preset : {"footstep", "footstep", "shout"}) it.perception.Play(Noise(preset));
    const Texts played = it.After(1);
    it.world.with_beliefs = true;
    it.world.sounds = {Noise("footstep")};
    it.After(2);
    const double silent_age_s = it.report.minds[1].beliefs.at(0).age_s;
    it.world.sounds[0].is_steady = true;
    it.perception.Play(it.world.sounds[0]);
    it.After(2);
    Print("sounds", played.back() == "HEARD 3", silent_age_s > 2, it.report.minds[1].beliefs.at(0).age_s, std::quoted(it.report.error));
}

static void Saving() {
    Stage it;
    const std::string blank = it.perception.Save();
    // The last of these is taken while the tick that notices is in flight.
    std::string saved;
    while (it.events.empty()) {
        it.Start();
        saved = it.perception.Save();
        it.Finish();
    }
    it.world.entities.clear();
    const Texts first = it.After(2);
    std::string damaged = saved;
    damaged[damaged.find("\"state\":") + 30] ^= 1;
    int accepted = 0;
    for (const auto& text : {saved.substr(0, saved.size() / 2), damaged, std::string("{}"), std::string()}) accepted += it.perception.Restore(text);
    it.Start();
    it.perception.Restore(saved);
    const Texts again = it.After(2);
    it.perception.Restore(saved);
    it.perception.Restore(blank);
    Print("saving", first, accepted, again, it.After(2));
}

static void Forgetting() {
    Stage it;
    it.After(1);
    it.perception.EditState("{");
    it.perception.Forget(2);
    it.perception.Restore(it.perception.Save());
    Print("forgetting", it.After(2));
}

static void Settings() {
    Stage it;
    it.guard().settings = R"({"fieldOfView": 20, "sight_range": {"value": 500}})";
    const Texts out_of_range = it.After(1);
    it.world.settings = R"({"entities": [{"id": 7, "position": {"x": 300}}]})";
    const Texts added = it.After(1);
    it.guard().task = "[]";
    const Texts no_object = it.After(kTickS);
    it.guard().task = "";
    it.thief().position.x = std::nan("");
    Print("settings", out_of_range, added, no_object, it.After(kTickS));
}

static void Light() {
    Stage it;
    it.world.illuminance_lux = 0.5;
    it.thief().measures_light = true;
    Lamp& spot = it.world.lamps.emplace_back();
    spot.position = {1000, 0, 290};
    spot.candelas = 60;
    spot.cone_deg = 40;
    const auto lux = [&] {
        it.After(kTickS);
        return it.report.illuminance_lux[2];
    };
    spot.forward = {0.26, 0, -0.97};
    const double inside = lux();
    spot.forward = {0.42, 0, -0.91};
    const double outside = lux();
    it.world.suns = {{{0, 0, -1}, 1}, {{1, 0, -0.2}, 100}, {{0, 0, -1}, 2}};
    const double in_sun = lux();
    it.perception.SetLevel("yard", Wall());
    Print("light", inside, outside, in_sun, lux());
}

static void MeterAndWhy() {
    Stage it;
    it.guard().notice_curve = {200, 0.5, 1000, 2, 4000, 6};
    it.After(1 + kTickS);
    const double halfway = it.report.minds[1].awareness[2];
    it.perception.SetLevel("yard", Wall());
    it.After(1);
    Print("meter_and_why", halfway, it.report.minds[1].awareness[2], std::quoted(it.perception.Why(1, 2)));
}

static void Suspicion() {
    Stage it;
    it.guard().expect = {2};
    it.guard().is_suspicious = true;
    it.After(2);
    it.world.entities.clear();
    const Texts told = it.After(5);
    const auto count = [&](const char* event) { return std::count(told.begin(), told.end(), event); };
    Print("suspicion", count("MISSING 2"), it.report.minds[1].suspicion > 0.4, it.report.minds[1].suspected_place);
}

static void Gaze() {
    Stage it;
    it.guard().task = R"({"behaviour": "GAZE_BEHAVIOUR_TRACK", "places": [900, 900, 162.5]})";
    it.After(3);
    const Mind& mind = it.report.minds[1];
    Print("gaze", std::atan2(mind.eye.y, mind.eye.x), std::atan2(mind.head.y, mind.head.x), mind.focus);
}

// Ticks in 10 s of frames whose length is not a whole share of a tick's.
static void Pace() {
    Stage it;
    int ticks = 0;
    for (int frame = 0; frame < 600; ++frame) {
        it.perception.Wait();
        ticks += it.perception.Advance(frame % 2 ? 0.0166 : 0.0167).has_value();
        if (it.perception.IsDue(20)) it.perception.Send(it.world);
    }
    Print("pace", ticks);
}

static void Ids() {
    const Id named = FreeId(0, "Guard", [](Id) { return false; });
    const auto is_taken = [&](Id id) { return id == 7 || id == named; };
    Print("ids", named, FreeId(8, "Guard", is_taken), FreeId(7, "Guard", is_taken) - named);
}

static void Recording(const std::string& folder) {
    Stage it({2, folder + "/cache", folder + "/run \"é.limen"});
    const std::string blank = it.perception.Save();
    it.perception.SetLevel("yard", Wall());
    it.After(1);
    it.perception.Restore(blank);
    it.After(0.5);
    Print("unopened", Stage({1, "", folder + "/nowhere/run.limen"}).After(kTickS), Stage({0, "", ""}).After(kTickS));
}

static void Shapes() {
    Triangles box, capsule, ground;
    const Placement turned{{100, 0, 0}, {0, 2, 0}, {0, 0, 1}, {1, 0, 0}};
    box.AddBox({}, {1, 1, 1});
    box.SetMaterial("glass");
    box.AddBox(turned, {10, 20, 30});
    capsule.AddCapsule(turned, 10, 40);
    ground.AddGround({0, 0, 0}, {400, 200, 0}, 100, [](double x, double y) {
        const bool is_there = x > 0 && y > 0 && !(x > 350 && y > 150);
        return is_there ? std::optional(x / 2) : std::nullopt;
    });
    Print("shapes", json::SceneSource(box), json::SceneSource(capsule), json::SceneSource(ground));
}

int main(int, char** arguments) {
    std::cout << std::setprecision(12) << std::boolalpha;
    for (const auto run : {Story, Streaming, Door, Sounds, Saving, Forgetting, Settings, Light, MeterAndWhy, Suspicion, Gaze, Pace, Ids, Shapes}) run();
    Recording(arguments[1]);
}
