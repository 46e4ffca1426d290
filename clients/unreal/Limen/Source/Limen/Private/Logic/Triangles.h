#pragma once

#include <functional>

#include "Rows.h"

namespace limen::game {

// Where a shape stands: its origin and its axes, whose lengths are its scale.
struct Placement {
    Vec origin, x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

    Vec Of(Vec local) const { return origin + x * local.x + y * local.y + z * local.z; }
};

// A level, built from the shapes of its collision.
class Triangles {
public:
    // Of all that is added from now on.
    void SetMaterial(const std::string& name);

    void AddMesh(const Placement& at, const std::vector<Vec>& points, const std::vector<std::uint32_t>& corners);
    void AddBox(const Placement& at, Vec size);
    // Along Z. The length is that between the centres of its caps, and so 0 for a sphere.
    void AddCapsule(const Placement& at, double radius, double length);
    // Samples the ground on a grid of at most `spacing`. Where there is no height, there is a hole.
    void AddGround(Vec low, Vec high, double spacing, const std::function<std::optional<double>(double x, double y)>& height);

    std::vector<Vec> vertices;
    std::vector<std::uint32_t> indices, triangle_materials;
    std::vector<std::string> materials{"concrete"};

private:
    std::uint32_t material_ = 0;
};

}  // namespace limen::game
