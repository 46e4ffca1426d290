#include "LimenPerceptionLoop.h"

#include <algorithm>
#include <set>
#include <utility>

namespace limen {
namespace {

constexpr double kFirstPauseS = 0.05, kLongestPauseS = 2, kSoundPatienceS = 10;
// gRPC's own wait before it reconnects grows to two minutes.
constexpr int kReconnectMs = 500;

std::shared_ptr<grpc::Channel> Connect(const LoopSettings& settings) {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kReconnectMs);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kReconnectMs);
    return grpc::CreateCustomChannel(settings.address, settings.credentials, arguments);
}

void SetUp(grpc::ClientContext& context, const LoopSettings& settings) {
    context.set_deadline(std::chrono::system_clock::now() + settings.timeout);
    if (!settings.token.empty()) context.AddMetadata("authorization", "Bearer " + settings.token);
}

// Anything else may be the network's doing.
bool IsRequestAtFault(const grpc::Status& status) {
    const auto code = status.error_code();
    return code == grpc::INVALID_ARGUMENT || code == grpc::OUT_OF_RANGE;
}

}  // namespace

PerceptionLoop::PerceptionLoop(LoopSettings settings)
    : settings_(std::move(settings)),
      stub_(v1::Perception::NewStub(Connect(settings_))),
      worker_([this] { Work(); }) {}

PerceptionLoop::~PerceptionLoop() {
    {
        std::lock_guard lock(mutex_);
        is_stopping_ = true;
        if (context_) context_->TryCancel();
    }
    wake_.notify_one();
    worker_.join();
}

void PerceptionLoop::SetCell(const std::string& name, v1::PlacedScene placed) {
    if (placed.has_scene()) placed.clear_digest();
    cells_[name] = std::make_shared<v1::PlacedScene>(std::move(placed));
}

void PerceptionLoop::RemoveCell(const std::string& name) { cells_.erase(name); }

grpc::Status PerceptionLoop::Prepare(std::vector<v1::PlacedScene> level) const {
    v1::PrepareRequest request;
    v1::PrepareResponse response;
    request.set_frame(v1::FRAME_UNREAL);
    for (auto& placed : level) *request.add_scenes() = std::move(placed);
    grpc::ClientContext context;
    SetUp(context, settings_);
    return stub_->Prepare(&context, request, &response);
}

void PerceptionLoop::Play(v1::SoundSpec sound) { sounds_.push_back(std::move(sound)); }

void PerceptionLoop::Restore(std::string state) {
    state_ = std::move(state);
    is_stale_ = is_in_flight_;
    pause_s_ = 0;
    sounds_.clear();
}

bool PerceptionLoop::IsDue(double time_s) const {
    return !is_in_flight_ && (pause_s_ == 0 || time_s >= failed_at_s_ + pause_s_);
}

void PerceptionLoop::Send(double time_s, v1::PerceiveRequest request) {
    if (!IsDue(time_s)) return;
    request.set_frame(v1::FRAME_UNREAL);
    request.set_time(time_s);
    request.set_state(state_);
    sounds_in_flight_ = std::exchange(sounds_, {});
    for (const auto& sound : sounds_in_flight_) *request.add_sounds() = sound;
    Tick tick{std::move(request), {}};
    for (const auto& named : cells_) tick.level.push_back(named.second);
    is_in_flight_ = true;
    std::lock_guard lock(mutex_);
    next_ = std::move(tick);
    wake_.notify_one();
}

std::optional<TickOutcome> PerceptionLoop::Poll(double time_s) {
    std::unique_lock lock(mutex_);
    auto outcome = std::exchange(outcome_, std::nullopt);
    lock.unlock();
    if (!outcome) return std::nullopt;
    is_in_flight_ = false;
    if (std::exchange(is_stale_, false)) return std::nullopt;
    if (outcome->status.ok()) {
        state_ = outcome->response.state();
        pause_s_ = 0;
        return outcome;
    }
    for (auto& sound : sounds_in_flight_) {
        const bool is_recent = sound.start() > time_s - kSoundPatienceS;
        if (is_recent && !IsRequestAtFault(outcome->status)) Play(std::move(sound));
    }
    pause_s_ = std::clamp(2 * pause_s_, kFirstPauseS, kLongestPauseS);
    failed_at_s_ = time_s;
    return outcome;
}

void PerceptionLoop::Work() {
    while (true) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [this] { return next_ || is_stopping_; });
        if (is_stopping_) return;
        Tick tick = *std::exchange(next_, std::nullopt);
        lock.unlock();
        TickOutcome outcome;
        outcome.status = Run(tick, outcome.response);
        lock.lock();
        outcome_ = std::move(outcome);
    }
}

grpc::ClientContext* PerceptionLoop::NewContext() {
    std::lock_guard lock(mutex_);
    context_ = std::make_unique<grpc::ClientContext>();
    SetUp(*context_, settings_);
    if (is_stopping_) context_->TryCancel();
    return context_.get();
}

grpc::Status PerceptionLoop::Run(Tick& tick, v1::PerceiveResponse& response) {
    std::vector<std::pair<v1::PlacedScene*, const v1::SceneSource*>> held_back;
    for (const Cell& cell : tick.level) {
        if (cell->digest().empty()) {
            v1::LoadSceneRequest load;
            v1::LoadSceneResponse loaded;
            load.set_frame(v1::FRAME_UNREAL);
            *load.mutable_scene() = cell->scene();
            const auto status = stub_->LoadScene(NewContext(), load, &loaded);
            if (!status.ok()) return status;
            cell->set_digest(loaded.digest());
        }
        // The placement is copied without its triangles.
        v1::SceneSource* source = cell->release_scene();
        v1::PlacedScene* placed = tick.request.add_scenes();
        *placed = *cell;
        cell->set_allocated_scene(source);
        if (source) held_back.emplace_back(placed, source);
    }
    while (true) {
        const auto status = stub_->Perceive(NewContext(), tick.request, &response);
        if (status.error_code() != grpc::NOT_FOUND) return status;
        // Inline, because behind a balancer an upload may reach another replica than the tick.
        std::set<std::string> supplied;
        for (auto [placed, source] : held_back) {
            const bool is_missing = status.error_message().find(placed->digest()) != std::string::npos;
            if (is_missing && !placed->has_scene() && supplied.insert(placed->digest()).second) {
                *placed->mutable_scene() = *source;
            }
        }
        if (supplied.empty()) return status;
    }
}

}  // namespace limen
