#pragma once

#include "Library.h"
#include "Worker.h"

namespace limen::game {

// Ticks in process, one at a time and off the game's thread. Use it from one thread. It needs
// neither exceptions nor RTTI. Destroying it waits for the tick and the survey that are under way.
class Perception {
public:
    explicit Perception(const json::Options& options = {}) : library_(options) {}

    // Each change to the level is surveyed on a thread of its own, while ticks go on.
    void SetLevel(const std::string& name, Triangles triangles);
    void RemoveLevel(const std::string& name);
    bool IsPrepared();

    // Sounds once, now.
    void Play(Sound sound);
    // Changes the state before the next tick, by the JSON of an EditStateRequest.
    void EditState(std::string edit) { edits_.push_back(std::move(edit)); }
    void Forget(Id entity) { EditState(R"({"forget":[)" + std::to_string(entity) + "]}"); }

    // Call it each frame; it never waits. It gives the report of each tick once.
    std::optional<Report> Advance(double seconds);
    bool IsDue(double ticks_per_second) const;
    // Starts a tick. Call it only when one is due.
    void Send(Snapshot snapshot);

    // These wait for the tick in flight, whose report is still given by the next Advance.
    void Wait() { ticker_.Wait(); }
    std::string Why(Id agent, Id subject);
    std::string Save();
    // Gives whether the text is from Save. If it is not, nothing changes.
    bool Restore(const std::string& text);

private:
    struct Tick {
        Snapshot snapshot;
        double time_s = 0;
        Levels levels;
        std::optional<std::string> state;
        std::vector<std::string> edits;
        // What the worker makes of it.
        std::string reply;
        Report report;
        std::optional<std::size_t> edit_at_fault;
    };
    struct Motion {
        Vec position, velocity;
    };

    void Run(Tick& tick) const;
    json::Text StartingState(Tick& tick) const;
    std::string SessionState() const;
    void Collect();
    void AddVelocities(Snapshot& snapshot);

    const Library library_;
    std::map<std::string, std::shared_ptr<Level>> levels_;
    std::vector<Sound> sounds_;
    std::vector<std::string> edits_;
    // It is empty while the session has the state.
    std::optional<std::string> restored_state_;
    std::unique_ptr<Tick> in_flight_, ended_;
    // By table and id, at the last tick.
    std::map<std::pair<char, Id>, Motion> motions_;
    double time_s_ = 0, frame_s_ = 0;
    std::optional<double> sent_at_s_;
    bool needs_preparing_ = false;
    // Last, so that their jobs end before all else does.
    Worker ticker_, preparer_;
};

// An id for a member that has none, or whose own is taken. It follows from the name, which suits saved games.
Id FreeId(Id wanted, const std::string& name, const std::function<bool(Id)>& is_taken);

}  // namespace limen::game
