#pragma once

#include <memory>

#include "Json.h"

struct LimenEngine;
struct LimenSession;

namespace limen::game {

// A part of the level. The first tick that has it loads it, and from then on it never changes.
struct Level {
    Triangles triangles;
    std::string digest;
};

using Levels = std::vector<std::shared_ptr<Level>>;

// An engine and a session of the C library. Any thread may call it.
class Library {
public:
    explicit Library(const json::Options& options);
    ~Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;

    // A request that has an error is given back as it is.
    json::Text Call(const char* name, const json::Text& request) const;
    // Adds the levels to the request, and loads those that are new.
    json::Text Call(const char* name, const json::Text& request, const Levels& levels) const;

private:
    json::Text Send(const char* name, const json::Text& request, int& status) const;

    LimenEngine* engine_ = nullptr;
    LimenSession* session_ = nullptr;
    // Why there is no session, if there is none.
    std::string error_;
};

}  // namespace limen::game
