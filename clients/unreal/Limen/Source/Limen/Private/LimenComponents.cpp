#include "LimenComponents.h"

#include "DrawDebugHelpers.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "LimenConvert.h"
#include "LimenSubsystem.h"
#include "Logic/Perception.h"

namespace game = limen::game;

namespace
{
// How fast the head closes its gap to Limen's, per second. It hides the steps between ticks.
constexpr float HeadRate = 25;

ULimenSubsystem* SubsystemOf(const UActorComponent& Component)
{
    return Component.GetWorld() ? Component.GetWorld()->GetSubsystem<ULimenSubsystem>() : nullptr;
}

std::optional<game::Id> BodyOf(const AActor* Actor)
{
    const auto* Body = IsValid(Actor) ? Actor->FindComponentByClass<ULimenPerceivableComponent>() : nullptr;
    return Body && Body->HasBegunPlay() ? std::optional<game::Id>(Body->Id) : std::nullopt;
}
}

ULimenMemberComponent::ULimenMemberComponent()
{
    bAutoActivate = true;
}

void ULimenMemberComponent::SetId(int64 NewId)
{
    ULimenSubsystem* Subsystem = HasBegunPlay() ? SubsystemOf(*this) : nullptr;
    if (Subsystem) Subsystem->Leave(*this);
    Id = NewId;
    if (Subsystem) Subsystem->Join(*this);
}

// A Blueprint's own BeginPlay runs in Super, and must find the id.
void ULimenMemberComponent::BeginPlay()
{
    if (ULimenSubsystem* Subsystem = SubsystemOf(*this)) Subsystem->Join(*this);
    Super::BeginPlay();
}

void ULimenMemberComponent::EndPlay(const EEndPlayReason::Type Reason)
{
    Super::EndPlay(Reason);
    if (ULimenSubsystem* Subsystem = SubsystemOf(*this)) Subsystem->Leave(*this);
}

void ULimenPerceivableComponent::Describe(game::Snapshot& Snapshot) const
{
    if (GetOwner()->IsHidden()) return;
    game::Entity& It = Snapshot.entities.emplace_back(RowAt<game::Entity>(*this, Id, Settings));
    It.kind = ToUtf8(Kind);
    It.team = ToUtf8(Team);
    It.size = ToVec((Size * GetComponentScale()).GetAbs());
    It.priority = Priority;
    It.measures_light = bMeasuresLight;
}

void ULimenSoundComponent::Play()
{
    ULimenSubsystem* Subsystem = SubsystemOf(*this);
    if (Subsystem && IsActive()) Subsystem->GetPerception().Play(Row());
}

void ULimenSoundComponent::Describe(game::Snapshot& Snapshot) const
{
    Snapshot.sounds.push_back(Row());
}

game::Sound ULimenSoundComponent::Row() const
{
    game::Sound It = RowAt<game::Sound>(*this, Id, Settings);
    It.preset = ToUtf8(Preset);
    It.kind = ToUtf8(Kind);
    It.level_db = Level;
    It.duration_s = Duration;
    It.directivity_db = Directivity;
    It.emitter = BodyOf(GetOwner());
    It.is_steady = bSteady;
    return It;
}

void ULimenBoxComponent::Describe(game::Snapshot& Snapshot) const
{
    if (GetOwner()->IsHidden()) return;
    game::Box& It = Snapshot.boxes.emplace_back(RowAt<game::Box>(*this, Id, Settings));
    It.size = ToVec((Size * GetComponentScale()).GetAbs());
    It.material = ToUtf8(Material);
}

double ULimenAgentComponent::AwarenessOf(const ULimenPerceivableComponent* Thing) const
{
    return Thing ? Awareness.FindRef(Thing->Id) : 0;
}

void ULimenAgentComponent::Describe(game::Snapshot& Snapshot) const
{
    game::Agent& It = Snapshot.agents.emplace_back(RowAt<game::Agent>(*this, Id, Settings));
    It.body = BodyOf(GetOwner());
    It.team = ToUtf8(Team);
    It.field_of_view_deg = FieldOfView;
    It.refresh_s = Refresh;
    It.localization_error = LocalizationError;
    It.is_suspicious = bSuspicious;
    It.shares_by_voice = bSharesByVoice;
    It.task = ToUtf8(Task);
    for (const FVector2D& Point : NoticeCurve) It.notice_curve.insert(It.notice_curve.end(), {Point.X, Point.Y});
    ExpectedIds.SetNumZeroed(Expect.Num());
    for (int32 Index = 0; Index < Expect.Num(); ++Index)
    {
        ExpectedIds[Index] = BodyOf(Expect[Index]).value_or(ExpectedIds[Index]);
        if (ExpectedIds[Index] != 0) It.expect.push_back(ExpectedIds[Index]);
    }
}

void ULimenAgentComponent::Receive(const game::Mind& Mind)
{
    if (HeadDirection.IsZero()) HeadRotation = GetComponentRotation();
    HeadDirection = ToVector(Mind.head);
    Gaze = ToVector(Mind.eye);
    Facing = ToVector(Mind.body);
    Focus = ToVector(Mind.focus);
    Suspicion = Mind.suspicion;
    SuspectedPlace = ToVector(Mind.suspected_place);
    Awareness.Reset();
    for (const auto& [Entity, Share] : Mind.awareness) Awareness.Add(Entity, Share);
    Beliefs.Reset();
    for (const game::Belief& Row : Mind.beliefs)
    {
        FLimenBelief& It = Beliefs.AddDefaulted_GetRef();
        It.SubjectId = Row.subject;
        It.Kind = FromUtf8(Row.kind);
        It.Predicted = ToVector(Row.predicted);
        It.Uncertainty = Row.uncertainty;
        It.AgeSeconds = Row.age_s;
        It.bIsSound = Row.is_sound;
        It.bIsHearsay = Row.is_hearsay;
    }
}

void ULimenAgentComponent::Raise(const FLimenEvent& Event)
{
    OnPerceived.Broadcast(Event);
    if (Event.Kind == ELimenEventKind::Noticed) OnNoticed.Broadcast(Event);
    if (Event.Kind == ELimenEventKind::Lost) OnLost.Broadcast(Event);
    if (Event.Kind == ELimenEventKind::Heard) OnHeard.Broadcast(Event);
    if (Event.Kind == ELimenEventKind::Missing) OnMissed.Broadcast(Event);
    if (Event.Kind >= ELimenEventKind::Suspicious) OnAlertChanged.Broadcast(Event);
}

void ULimenAgentComponent::TurnHead(float Seconds)
{
    if (HeadDirection.IsZero()) return;
    HeadRotation = FMath::RInterpTo(HeadRotation, HeadDirection.Rotation(), Seconds, HeadRate);
    if (Head) Head->SetWorldRotation(HeadRotation);
}

void ULimenAgentComponent::DrawMind() const
{
#if ENABLE_DRAW_DEBUG
    const FVector Eyes = GetComponentLocation();
    // What it has already noticed shows as a belief, and would keep the meter full.
    double Rising = 0;
    for (const auto& Pair : Awareness) Rising = Pair.Value < 1 ? FMath::Max(Rising, Pair.Value) : Rising;
    DrawDebugLine(GetWorld(), Eyes, Eyes + Gaze * 500.0, FColor::Cyan);
    DrawDebugLine(GetWorld(), Eyes + FVector(0, -10, 40), Eyes + FVector(0, -10, 40 + 100 * Rising), FColor::Yellow);
    DrawDebugLine(GetWorld(), Eyes + FVector(0, 10, 40), Eyes + FVector(0, 10, 40 + 100 * Suspicion), FColor::Red);
    for (const FLimenBelief& It : Beliefs)
    {
        const FColor Color = It.bIsHearsay ? FColor::Blue : It.bIsSound ? FColor::Magenta : FColor::Green;
        DrawDebugLine(GetWorld(), Eyes, It.Predicted, Color);
        DrawDebugSphere(GetWorld(), It.Predicted, static_cast<float>(FMath::Max(It.Uncertainty, 30.0)), 12, Color);
    }
#endif
}
