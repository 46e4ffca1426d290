#include "Library.h"

#include <limen.h>

namespace limen::game {
namespace {

std::string Take(LimenBytes& bytes) {
    std::string text(bytes.data, bytes.data + bytes.size);
    limen_bytes_free(&bytes);
    return text;
}

std::string SceneOf(const Level& level) { return json::WithField(R"({"frame":"FRAME_UNREAL"})", "scene", json::SceneSource(level.triangles)); }

json::Text WithScenes(json::Text request, const Levels& levels, bool is_inline) {
    std::string scenes;
    for (const auto& level : levels) {
        scenes += scenes.empty() ? "" : ",";
        scenes += is_inline ? R"({"scene":)" + json::SceneSource(level->triangles) + "}" : R"({"digest":")" + level->digest + R"("})";
    }
    if (!levels.empty()) request.json = json::WithField(request.json, "scenes", "[" + scenes + "]");
    return request;
}

}  // namespace

Library::Library(const json::Options& options) {
    LimenBytes error{};
    if (limen_engine_new(json::EngineOptions(options).c_str(), &engine_, &error) == LIMEN_OK) {
        limen_session_new(engine_, json::SessionOptions(options).c_str(), &session_, &error);
    }
    error_ = Take(error);
}

Library::~Library() {
    limen_session_free(session_);
    limen_engine_free(engine_);
}

json::Text Library::Call(const char* name, const json::Text& request) const {
    int status = LIMEN_OK;
    return Send(name, request, status);
}

json::Text Library::Call(const char* name, const json::Text& request, const Levels& levels) const {
    for (const auto& level : levels) {
        if (!level->digest.empty()) continue;
        const json::Text loaded = Call("load_scene", {SceneOf(*level), ""});
        if (!loaded.error.empty()) return loaded;
        level->digest = json::ReadString(loaded.json, "digest");
    }
    int status = LIMEN_OK;
    json::Text reply = Send(name, WithScenes(request, levels, false), status);
    // The engine's cache has dropped a scene.
    return status == LIMEN_UNKNOWN_SCENES ? Call(name, WithScenes(request, levels, true)) : reply;
}

json::Text Library::Send(const char* name, const json::Text& request, int& status) const {
    if (!session_) return {"", error_};
    if (!request.error.empty()) return {"", request.error};
    LimenBytes reply{};
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(request.json.data());
    status = limen_session_call(session_, name, LIMEN_JSON, bytes, request.json.size(), &reply);
    return status == LIMEN_OK ? json::Text{Take(reply), ""} : json::Text{"", Take(reply)};
}

}  // namespace limen::game
