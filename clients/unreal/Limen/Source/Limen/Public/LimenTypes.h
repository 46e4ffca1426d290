#pragma once

#include "CoreMinimal.h"

#include "LimenTypes.generated.h"

class ULimenMemberComponent;

/** In the order of the schema's EventKind. */
UENUM(BlueprintType)
enum class ELimenEventKind : uint8
{
    Unknown, Noticed, LevelChanged, AttributeChanged, Lost, Heard, Forgotten, Told, Missing, Suspicious, Alerted, Calmed
};

/** One change in what an agent knows. */
USTRUCT(BlueprintType)
struct LIMEN_API FLimenEvent
{
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    ELimenEventKind Kind = ELimenEventKind::Unknown;

    /** The perceivable or sound, if it is still in play. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    TObjectPtr<ULimenMemberComponent> Subject = nullptr;

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    int64 SubjectId = 0;

    /** Where the agent believes the subject to be. For a sound it is a guess. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FVector Position = FVector::ZeroVector;

    /** 0 unseen, 1 detected, 2 recognised, 3 understood. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    int32 Level = 0;

    /** The kind that the agent has recognised, if any. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FString Label;

    /** The name of an attribute that changed. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FString Attribute;

    /** Its new value, or the cause of a suspicion. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FString Value;
};

/** One thing that an agent remembers. */
USTRUCT(BlueprintType)
struct LIMEN_API FLimenBelief
{
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    int64 SubjectId = 0;

    /** Empty unless it was recognised. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FString Kind;

    /** Where it would be now. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    FVector Predicted = FVector::ZeroVector;

    /** The standard deviation of that place, in centimetres. */
    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    double Uncertainty = 0;

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    double AgeSeconds = 0;

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    bool bIsSound = false;

    UPROPERTY(BlueprintReadOnly, Category = "Limen")
    bool bIsHearsay = false;
};
