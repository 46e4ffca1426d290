#include "Triangles.h"

#include <algorithm>
#include <cmath>

namespace limen::game {
namespace {

constexpr int kSegments = 16, kRingsInCap = 4;
constexpr double kTurn = 6.283185307179586;
// A ray along the very edge of a piece of ground may miss it.
constexpr double kEdgeCm = 0.1;

// Two triangles for each square whose corners are there, of points that are listed row after row.
std::vector<std::uint32_t> Grid(std::uint32_t rows, std::uint32_t columns, const std::vector<bool>& is_there) {
    std::vector<std::uint32_t> corners;
    for (std::uint32_t at = 0; at + columns < rows * columns; ++at) {
        const std::uint32_t above = at + columns;
        if ((at + 1) % columns != 0 && is_there[at] && is_there[at + 1] && is_there[above] && is_there[above + 1]) {
            corners.insert(corners.end(), {at, above, above + 1, at, above + 1, at + 1});
        }
    }
    return corners;
}

}  // namespace

void Triangles::SetMaterial(const std::string& name) {
    material_ = static_cast<std::uint32_t>(std::find(materials.begin(), materials.end(), name) - materials.begin());
    if (material_ == materials.size()) materials.push_back(name);
}

void Triangles::AddMesh(const Placement& at, const std::vector<Vec>& points, const std::vector<std::uint32_t>& corners) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    for (const Vec point : points) vertices.push_back(at.Of(point));
    for (const std::uint32_t corner : corners) indices.push_back(first + corner);
    triangle_materials.resize(indices.size() / 3, material_);
}

void Triangles::AddBox(const Placement& at, Vec size) {
    std::vector<Vec> points;
    for (int n = 0; n < 8; ++n) points.push_back({size.x * ((n & 1) - 0.5), size.y * ((n >> 1 & 1) - 0.5), size.z * ((n >> 2) - 0.5)});
    AddMesh(at, points, {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5});
}

void Triangles::AddCapsule(const Placement& at, double radius, double length) {
    std::vector<Vec> points;
    for (int ring = -kRingsInCap; ring <= kRingsInCap + 1; ++ring) {
        const double latitude = (ring > 0 ? ring - 1 : ring) * kTurn / 4 / kRingsInCap;
        const double across = radius * std::cos(latitude), height = radius * std::sin(latitude) + (ring > 0 ? length : -length) / 2;
        for (int segment = 0; segment <= kSegments; ++segment) {
            const double longitude = segment % kSegments * kTurn / kSegments;
            points.push_back({across * std::cos(longitude), across * std::sin(longitude), height});
        }
    }
    AddMesh(at, points, Grid(2 * kRingsInCap + 2, kSegments + 1, std::vector<bool>(points.size(), true)));
}

void Triangles::AddGround(Vec low, Vec high, double spacing, const std::function<std::optional<double>(double, double)>& height) {
    const Vec extent = high - low;
    if (!(extent.x > 2 * kEdgeCm && extent.y > 2 * kEdgeCm)) return;
    const auto count = [&](double side) { return static_cast<std::uint32_t>(std::clamp(std::ceil(side / spacing - 1e-6), 1.0, 1024.0)) + 1; };
    const std::uint32_t rows = count(extent.x), columns = count(extent.y);
    std::vector<Vec> points;
    std::vector<bool> is_there;
    for (std::uint32_t n = 0; n < rows * columns; ++n) {
        const double x = low.x + extent.x * (n / columns) / (rows - 1), y = low.y + extent.y * (n % columns) / (columns - 1);
        const auto z = height(std::clamp(x, low.x + kEdgeCm, high.x - kEdgeCm), std::clamp(y, low.y + kEdgeCm, high.y - kEdgeCm));
        points.push_back({x, y, z.value_or(low.z)});
        is_there.push_back(z.has_value());
    }
    AddMesh({}, points, Grid(rows, columns, is_there));
}

}  // namespace limen::game
