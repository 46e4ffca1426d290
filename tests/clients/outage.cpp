// Plays the story that test_engines.py describes, in centimetres and Unreal's axes.
#include <cstdlib>
#include <iostream>

// One translation unit, since gRPC's headers take most of the time to compile.
#include "LimenPerceptionLoop.cpp"
#include "limen.grpc.pb.cc"
#include "limen.pb.cc"

namespace v1 = limen::v1;

static void Set(v1::Xyz* vector, double x, double y, double z) {
    vector->set_x(x);
    vector->set_y(y);
    vector->set_z(z);
}

static v1::PlacedScene Wall(int height_cm, double ahead_cm) {
    v1::PlacedScene placed;
    Set(placed.mutable_position(), ahead_cm, 0, 0);
    for (int it : {0, -200, 0, 0, 200, 0, 0, 200, height_cm, 0, -200, height_cm}) {
        placed.mutable_scene()->add_vertices(it);
    }
    for (int it : {0, 1, 2, 0, 2, 3}) placed.mutable_scene()->add_triangles(it);
    return placed;
}

static v1::PerceiveRequest Describe(double right_cm) {
    v1::PerceiveRequest request;
    request.set_predictable(true);
    auto* guard = request.add_agents();
    guard->set_id(1);
    Set(guard->mutable_position(), 0, 0, 165);
    auto* thief = request.add_entities();
    thief->set_id(2);
    Set(thief->mutable_position(), 1000, right_cm, 0);
    return request;
}

static v1::SoundSpec Shout(double time_s) {
    v1::SoundSpec sound;
    sound.set_id(3);
    Set(sound.mutable_position(), 1000, 600, 160);
    sound.mutable_spectrum()->set_preset("shout");
    sound.set_start(time_s);
    sound.set_duration(0.3);
    return sound;
}

int main(int, char** arguments) {
    limen::LoopSettings settings;
    settings.address = arguments[1];
    settings.token = std::getenv("LIMEN_TOKEN");
    limen::PerceptionLoop loop(settings);
    loop.SetCell("yard", Wall(300, 800));
    const auto started = std::chrono::steady_clock::now();
    int answers = 0, frames_unanswered = 0;
    double right_cm = 0;
    bool has_failed = false;
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(16))) {
        const double time_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        if (++frames_unanswered % 30 == 0) std::cout << "still running" << std::endl;
        if (loop.IsDue(time_s)) loop.Send(time_s, Describe(right_cm));
        const auto outcome = loop.Poll(time_s);
        if (!outcome) continue;
        if (!outcome->status.ok()) {
            std::cout << "failed " << outcome->status.error_message() << std::endl;
            if (outcome->status.error_code() == grpc::UNAUTHENTICATED) return 0;
            has_failed = true;
            continue;
        }
        frames_unanswered = 0;
        if (++answers == 1 && loop.Prepare({Wall(300, 800), Wall(400, -5000)}).ok()) {
            std::cout << "prepared" << std::endl;
        }
        if (answers == 30) {
            std::cout << "steps out" << std::endl;
            loop.SetCell("street", Wall(400, -5000));
            loop.Play(Shout(time_s));
            right_cm = 600;
        }
        if (has_failed) right_cm = 0;
        for (const auto& event : outcome->response.events()) {
            std::string kind = v1::EventKind_Name(event.kind()).substr(sizeof "EVENT_KIND");
            for (char& letter : kind) letter = std::tolower(letter);
            std::cout << kind << ' ' << event.subject() << std::endl;
            if (kind == "lost") return 0;
        }
    }
}
