#include "Perception.h"

#include <algorithm>
#include <cmath>

namespace limen::game {
namespace {

// Anything faster has been teleported.
constexpr double kFastestCmPerS = 10000;
// Sounds that share an id must differ in their starts.
constexpr double kStaggerS = 1e-6;
// Automatic ids lie above those that a game is likely to give.
constexpr Id kFirstAutomaticId = Id{1} << 32;

}  // namespace

void Perception::SetLevel(const std::string& name, Triangles triangles) {
    RemoveLevel(name);
    if (triangles.indices.empty()) return;
    levels_[name] = std::make_shared<Level>(Level{std::move(triangles), ""});
    needs_preparing_ = true;
}

void Perception::RemoveLevel(const std::string& name) { needs_preparing_ |= levels_.erase(name) > 0; }

bool Perception::IsPrepared() { return !needs_preparing_ && preparer_.IsIdle(); }

void Perception::Play(Sound sound) {
    if (sound.is_steady) return;
    const auto earlier = std::count_if(sounds_.begin(), sounds_.end(), [&](const Sound& it) { return it.id == sound.id; });
    sound.start_s = time_s_ - kStaggerS * static_cast<double>(earlier);
    if (const auto known = motions_.find({'s', sound.id}); known != motions_.end()) sound.velocity = known->second.velocity;
    sounds_.push_back(std::move(sound));
}

std::optional<Report> Perception::Advance(double seconds) {
    time_s_ += seconds;
    frame_s_ = seconds;
    if (in_flight_ && ticker_.IsIdle()) Collect();
    if (!ended_) return std::nullopt;
    return std::move(std::exchange(ended_, nullptr)->report);
}

bool Perception::IsDue(double ticks_per_second) const {
    // The frame that is nearest to the tick's time takes it.
    return !in_flight_ && !ended_ && (!sent_at_s_ || (time_s_ - *sent_at_s_ + frame_s_ / 2) * ticks_per_second >= 1);
}

void Perception::Send(Snapshot snapshot) {
    if (in_flight_ || ended_) return;
    AddVelocities(snapshot);
    auto& sounds = snapshot.sounds;
    sounds.erase(std::remove_if(sounds.begin(), sounds.end(), [](const Sound& it) { return !it.is_steady; }), sounds.end());
    for (Sound& sound : std::exchange(sounds_, {})) sounds.push_back(std::move(sound));
    in_flight_ = std::make_unique<Tick>();
    in_flight_->snapshot = std::move(snapshot);
    in_flight_->time_s = time_s_;
    in_flight_->state = restored_state_;
    in_flight_->edits = edits_;
    for (const auto& named : levels_) in_flight_->levels.push_back(named.second);
    sent_at_s_ = time_s_;
    ticker_.Start([this, tick = in_flight_.get()] { Run(*tick); });
}

std::string Perception::Why(Id agent, Id subject) {
    Wait();
    const auto reply = library_.Call("why", {R"({"agent":)" + std::to_string(agent) + R"(,"subject":)" + std::to_string(subject) + "}", ""});
    return reply.error.empty() ? json::ReadString(reply.json, "text") : reply.error;
}

std::string Perception::Save() {
    Wait();
    if (in_flight_) Collect();
    return json::WriteSaved({time_s_, restored_state_ ? *restored_state_ : SessionState(), ended_ ? ended_->reply : "", edits_});
}

bool Perception::Restore(const std::string& text) {
    auto saved = json::ReadSaved(text);
    if (!saved) return false;
    // This checks the state. It also makes a blank one explicit, since to a session no state means "go on".
    const auto checked = library_.Call("edit_state", json::EditStateRequest("", saved->state));
    if (!checked.error.empty()) return false;
    Wait();
    in_flight_ = nullptr;
    ended_ = saved->reply.empty() ? nullptr : std::make_unique<Tick>();
    if (ended_) ended_->report = json::ReadReport(ended_->reply = saved->reply);
    restored_state_ = json::ReadString(checked.json, "state");
    sent_at_s_ = time_s_ = saved->time_s;
    edits_ = std::move(saved->edits);
    sounds_.clear();
    motions_.clear();
    return true;
}

void Perception::Run(Tick& tick) const {
    const json::Text state = StartingState(tick);
    json::Text reply = state;
    if (state.error.empty()) reply = library_.Call("perceive", json::PerceiveRequest(tick.snapshot, tick.time_s, state.json), tick.levels);
    tick.report = json::ReadReport(tick.reply = reply.json);
    tick.report.error = reply.error;
    std::vector<Id> measured;
    for (const Entity& it : tick.snapshot.entities) {
        if (it.measures_light) measured.push_back(it.id);
    }
    if (reply.error.empty() && !measured.empty()) {
        const auto lux = json::ReadIlluminance(library_.Call("light_at", json::LightAtRequest(tick.snapshot), tick.levels).json);
        for (std::size_t n = 0; n < lux.size(); ++n) tick.report.illuminance_lux[measured[n]] = lux[n];
    }
    // So that this thread frees it, and not the game's.
    tick.snapshot = {};
}

// The state's base64, which is empty where the session is to go on from its own.
json::Text Perception::StartingState(Tick& tick) const {
    std::string state = tick.state ? *tick.state : tick.edits.empty() ? "" : SessionState();
    for (std::size_t n = 0; n < tick.edits.size(); ++n) {
        const auto edited = library_.Call("edit_state", json::EditStateRequest(tick.edits[n], state));
        if (!edited.error.empty()) {
            tick.edit_at_fault = n;
            return edited;
        }
        state = json::ReadString(edited.json, "state");
    }
    return {state, ""};
}

std::string Perception::SessionState() const { return json::ReadString(library_.Call("state", {"{}", ""}).json, "state"); }

void Perception::Collect() {
    ended_ = std::move(in_flight_);
    if (ended_->edit_at_fault) edits_.erase(edits_.begin() + *ended_->edit_at_fault);
    if (!ended_->report.error.empty()) return;
    edits_.erase(edits_.begin(), edits_.begin() + ended_->edits.size());
    restored_state_ = std::nullopt;
    Levels levels;
    for (const auto& named : levels_) levels.push_back(named.second);
    // The survey starts once a tick has loaded the levels, so that only one thread ever does.
    if (needs_preparing_ && levels == ended_->levels && preparer_.IsIdle()) {
        needs_preparing_ = false;
        // A failure here costs only time, and a tick that needs the survey reports it.
        preparer_.Start([this, levels] { library_.Call("prepare", {R"({"frame":"FRAME_UNREAL"})", ""}, levels); });
    }
}

void Perception::AddVelocities(Snapshot& snapshot) {
    const double seconds = time_s_ - sent_at_s_.value_or(time_s_);
    const auto before = std::exchange(motions_, {});
    const auto add = [&](char table, Member& member) {
        const auto known = before.find({table, member.id});
        const Vec moved = known == before.end() ? Vec{} : member.position - known->second.position;
        member.velocity = std::hypot(moved.x, moved.y, moved.z) < kFastestCmPerS * seconds ? moved * (1 / seconds) : Vec{};
        motions_[{table, member.id}] = {member.position, member.velocity};
    };
    for (Agent& it : snapshot.agents) add('a', it);
    for (Entity& it : snapshot.entities) add('e', it);
    for (Sound& it : snapshot.sounds) add('s', it);
}

Id FreeId(Id wanted, const std::string& name, const std::function<bool(Id)>& is_taken) {
    if (wanted != 0 && !is_taken(wanted)) return wanted;
    // FNV-1a, since std::hash may differ from one build to the next.
    std::uint32_t hash = 2166136261u;
    for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619u;
    Id id = kFirstAutomaticId + hash;
    while (is_taken(id)) ++id;
    return id;
}

}  // namespace limen::game
