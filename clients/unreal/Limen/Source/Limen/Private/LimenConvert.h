#pragma once

#include "Components/SceneComponent.h"
#include "CoreMinimal.h"
#include "Logic/Triangles.h"

inline limen::game::Vec ToVec(const FVector& It) { return {It.X, It.Y, It.Z}; }
inline FVector ToVector(limen::game::Vec It) { return FVector(It.x, It.y, It.z); }
inline std::string ToUtf8(const FString& It) { return TCHAR_TO_UTF8(*It); }
inline FString FromUtf8(const std::string& It) { return UTF8_TO_TCHAR(It.c_str()); }

/** A row with the id and the pose of a component. */
template <class Row>
Row RowAt(const USceneComponent& Component, int64 Id, const FString& Settings)
{
    Row It;
    It.id = Id;
    It.position = ToVec(Component.GetComponentLocation());
    It.forward = ToVec(Component.GetForwardVector());
    It.up = ToVec(Component.GetUpVector());
    It.settings = ToUtf8(Settings);
    return It;
}
