// The schema's JSON, to and from rows.
#pragma once

#include "Triangles.h"

namespace limen::game::json {

// JSON, or else what went wrong.
struct Text {
    std::string json, error;
};

struct Options {
    int threads = 1;
    // A folder that keeps surveys between runs, and a file to record the run in. Each may be empty.
    std::string cache_dir, record_path;
};

// What a saved game holds.
struct Saved {
    double time_s = 0;
    // The state, and a reply that it includes but that the game had not yet been given.
    std::string state, reply;
    std::vector<std::string> edits;
};

std::string EngineOptions(const Options& options);
std::string SessionOptions(const Options& options);
std::string SceneSource(const Triangles& triangles);
// The sounds of the snapshot are those to send.
Text PerceiveRequest(const Snapshot& snapshot, double time_s, const std::string& state);
// Its points are the middles of the entities that measure light.
Text LightAtRequest(const Snapshot& snapshot);
Text EditStateRequest(const std::string& edit, const std::string& state);
// Adds a field to an object that has others, without parsing either, since a level is large.
std::string WithField(const std::string& object, const char* name, const std::string& value);

Report ReadReport(const std::string& perceive_response);
std::vector<double> ReadIlluminance(const std::string& light_at_response);
std::string ReadString(const std::string& response, const char* field);

std::string WriteSaved(const Saved& saved);
std::optional<Saved> ReadSaved(const std::string& text);

}  // namespace limen::game::json
