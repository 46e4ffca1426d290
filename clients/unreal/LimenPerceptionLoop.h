#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <grpcpp/grpcpp.h>

#include "limen.grpc.pb.h"

namespace limen {

struct LoopSettings {
    std::string address = "127.0.0.1:50051";
    // The bearer token, if the server has one.
    std::string token;
    // grpc::SslCredentials turns TLS on.
    std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
    // For each tick and each upload.
    std::chrono::milliseconds timeout{30000};
};

// What became of a tick. After a failure the state is as it was, and the response is empty.
struct TickOutcome {
    grpc::Status status;
    v1::PerceiveResponse response;
};

// Calls Perceive from a game loop, one tick at a time, in centimetres and Unreal's axes. It holds
// the agents' state and the level, so any replica can answer the next tick. Use it from one
// thread; only Prepare waits for the network. It needs neither exceptions nor RTTI.
class PerceptionLoop {
public:
    explicit PerceptionLoop(LoopSettings settings = {});
    // Cancels the tick in flight.
    ~PerceptionLoop();

    // Adds or replaces a part of the level. Its scene is uploaded once, and no other with it.
    void SetCell(const std::string& name, v1::PlacedScene placed);
    void RemoveCell(const std::string& name);
    // Has the server work out a whole level, as it will be placed, while ticks go on. It waits for
    // that, so call it from a background task, which must end before the loop does.
    grpc::Status Prepare(std::vector<v1::PlacedScene> level) const;

    // Sends a finite sound with the next tick. While the server is away it waits for 10 s.
    void Play(v1::SoundSpec sound);

    // Call it each frame. It gives the outcome of each tick once.
    std::optional<TickOutcome> Poll(double time_s);
    // Whether the last tick has been polled, and the pause after a failure is over.
    bool IsDue(double time_s) const;
    // Starts a tick if one is due. The loop fills in the frame, time, state and scenes.
    void Send(double time_s, v1::PerceiveRequest request);

    // What the agents know, for a save game.
    const std::string& State() const { return state_; }
    // The answer to a tick in flight is thrown away.
    void Restore(std::string state);

private:
    // Once a cell is in the level, only the worker touches it.
    using Cell = std::shared_ptr<v1::PlacedScene>;
    struct Tick {
        v1::PerceiveRequest request;
        std::vector<Cell> level;
    };

    void Work();
    grpc::Status Run(Tick& tick, v1::PerceiveResponse& response);
    grpc::ClientContext* NewContext();

    const LoopSettings settings_;
    const std::unique_ptr<v1::Perception::Stub> stub_;

    // The game thread's.
    std::map<std::string, Cell> cells_;
    std::vector<v1::SoundSpec> sounds_, sounds_in_flight_;
    std::string state_;
    bool is_in_flight_ = false, is_stale_ = false;
    double pause_s_ = 0, failed_at_s_ = 0;

    // Shared with the worker.
    std::mutex mutex_;
    std::condition_variable wake_;
    std::optional<Tick> next_;
    std::optional<TickOutcome> outcome_;
    std::unique_ptr<grpc::ClientContext> context_;
    bool is_stopping_ = false;

    std::thread worker_;
};

}  // namespace limen
