#include "LimenCollision.h"

#include "Chaos/TriangleMeshImplicitObject.h"
#include "CollisionQueryParams.h"
#include "Components/InstancedStaticMeshComponent.h"
#include "Engine/HitResult.h"
#include "Engine/Level.h"
#include "GameFramework/Actor.h"
#include "LandscapeHeightfieldCollisionComponent.h"
#include "LimenConvert.h"
#include "PhysicsEngine/BodySetup.h"

namespace game = limen::game;

namespace
{
/** A shape's own transform comes first, and then that of its component or instance. */
game::Placement Placed(const FTransform& Shape, const FTransform& Body)
{
    const auto At = [&](double X, double Y, double Z) { return ToVec(Body.TransformPosition(Shape.TransformPosition(FVector(X, Y, Z)))); };
    const game::Vec Origin = At(0, 0, 0);
    return {Origin, At(1, 0, 0) - Origin, At(0, 1, 0) - Origin, At(0, 0, 1) - Origin};
}

void AddSimple(const FKAggregateGeom& Shapes, const FTransform& Body, game::Triangles& Out)
{
    for (const FKBoxElem& It : Shapes.BoxElems) Out.AddBox(Placed(It.GetTransform(), Body), {It.X, It.Y, It.Z});
    for (const FKSphereElem& It : Shapes.SphereElems) Out.AddCapsule(Placed(It.GetTransform(), Body), It.Radius, 0);
    for (const FKSphylElem& It : Shapes.SphylElems) Out.AddCapsule(Placed(It.GetTransform(), Body), It.Radius, It.Length);
    for (const FKConvexElem& It : Shapes.ConvexElems)
    {
        std::vector<game::Vec> Points;
        for (const FVector& Point : It.VertexData) Points.push_back(ToVec(Point));
        const TArray<int32> Corners = It.IndexData.Num() > 0 ? It.IndexData : It.GetChaosConvexIndices();
        Out.AddMesh(Placed(It.GetTransform(), Body), Points, {Corners.GetData(), Corners.GetData() + Corners.Num()});
    }
}

/** It reads the cooked physics mesh, which a packaged game has even where it cannot read the drawn one. */
void AddComplex(const Chaos::FTriangleMeshImplicitObject& Mesh, const FTransform& Body, game::Triangles& Out)
{
    std::vector<game::Vec> Points;
    for (int32 Index = 0; Index < static_cast<int32>(Mesh.Particles().Size()); ++Index) Points.push_back(ToVec(FVector(Mesh.Particles().GetX(Index))));
    std::vector<std::uint32_t> Corners;
    const auto Take = [&](const auto& Buffer)
    {
        for (const auto& Triangle : Buffer)
        {
            for (int32 Side = 0; Side < 3; ++Side) Corners.push_back(static_cast<std::uint32_t>(Triangle[Side]));
        }
    };
    if (Mesh.Elements().RequiresLargeIndices()) Take(Mesh.Elements().GetLargeIndexBuffer());
    else Take(Mesh.Elements().GetSmallIndexBuffer());
    Out.AddMesh(Placed(FTransform::Identity, Body), Points, Corners);
}

void AddBody(const UBodySetup& Setup, const FTransform& Body, game::Triangles& Out)
{
    if (Setup.GetCollisionTraceFlag() != CTF_UseComplexAsSimple && Setup.AggGeom.GetElementCount() > 0) return AddSimple(Setup.AggGeom, Body, Out);
    for (const auto& Mesh : Setup.TriMeshGeometries)
    {
        if (Mesh) AddComplex(*Mesh, Body, Out);
    }
}

void AddLandscape(UPrimitiveComponent& Component, double Spacing, game::Triangles& Out)
{
    const FBox Box = Component.Bounds.GetBox();
    const FCollisionQueryParams Query;
    Out.AddGround(ToVec(Box.Min), ToVec(Box.Max), Spacing, [&](double X, double Y)
    {
        FHitResult Hit;
        const bool bIsThere = Component.LineTraceComponent(Hit, FVector(X, Y, Box.Max.Z + 1), FVector(X, Y, Box.Min.Z - 1), Query);
        return bIsThere ? std::optional<double>(Hit.ImpactPoint.Z) : std::nullopt;
    });
}

/** From a tag such as Limen.brick. */
FString MaterialIn(const TArray<FName>& Tags, const FString& Otherwise)
{
    for (const FName& Tag : Tags)
    {
        FString Name = Tag.ToString();
        if (Name.RemoveFromStart(TEXT("Limen."))) return Name.ToLower();
    }
    return Otherwise;
}

void AddComponent(UPrimitiveComponent& Component, double LandscapeSpacing, game::Triangles& Out)
{
    const UBodySetup* Setup = Component.GetBodySetup();
    if (Component.IsA<ULandscapeHeightfieldCollisionComponent>())
    {
        AddLandscape(Component, LandscapeSpacing, Out);
    }
    else if (const auto* Instanced = Cast<UInstancedStaticMeshComponent>(&Component); Instanced && Setup)
    {
        FTransform Instance;
        for (int32 Index = 0; Index < Instanced->GetInstanceCount(); ++Index)
        {
            if (Instanced->GetInstanceTransform(Index, Instance, /*bWorldSpace=*/true)) AddBody(*Setup, Instance, Out);
        }
    }
    else if (Setup)
    {
        AddBody(*Setup, Component.GetComponentTransform(), Out);
    }
}
}

game::Triangles ExportLimenCollision(const ULevel& Level, double LandscapeSpacing)
{
    game::Triangles Out;
    for (const AActor* Actor : Level.Actors)
    {
        if (!IsValid(Actor) || Actor->IsHidden()) continue;
        TArray<UPrimitiveComponent*> Components;
        Actor->GetComponents(Components);
        for (UPrimitiveComponent* Component : Components)
        {
            if (Component->Mobility == EComponentMobility::Movable || !Component->IsQueryCollisionEnabled()) continue;
            if (Component->GetCollisionResponseToChannel(ECC_Visibility) != ECR_Block) continue;
            const FString Usual = Component->IsA<ULandscapeHeightfieldCollisionComponent>() ? TEXT("ground") : TEXT("concrete");
            const FString Material = MaterialIn(Component->ComponentTags, MaterialIn(Actor->Tags, Usual));
            if (Material == TEXT("ignore")) continue;
            Out.SetMaterial(ToUtf8(Material));
            AddComponent(*Component, LandscapeSpacing, Out);
        }
    }
    return Out;
}
