#pragma once

#include "CoreMinimal.h"
#include "Logic/Triangles.h"

class ULevel;

/** The collision of a level's static components that block the Visibility channel, in world space. */
limen::game::Triangles ExportLimenCollision(const ULevel& Level, double LandscapeSpacing);
