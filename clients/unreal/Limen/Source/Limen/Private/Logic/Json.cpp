#include "Json.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>

#include "rapidjson/document.h"
#include "rapidjson/error/en.h"
#include "rapidjson/stringbuffer.h"
#include "rapidjson/writer.h"

namespace limen::game::json {
namespace {

using rapidjson::Document;
using rapidjson::Value;

// For a sound whose preset has no duration, such as a voice.
constexpr double kDefaultDurationS = 0.5;
constexpr const char* kFrame = "FRAME_UNREAL";
constexpr const char* kEventKinds[] = {
    "UNSPECIFIED", "NOTICED", "LEVEL_CHANGED", "ATTRIBUTE_CHANGED", "LOST",    "HEARD",
    "FORGOTTEN",   "TOLD",    "MISSING",       "SUSPICIOUS",        "ALERTED", "CALMED"};

Document& Parse(Document& document, const std::string& text) {
    return document.Parse<rapidjson::kParseFullPrecisionFlag | rapidjson::kParseIterativeFlag>(text.c_str());
}

std::string SnakeCase(const std::string& name) {
    std::string snake;
    for (const char letter : name) snake += letter >= 'A' && letter <= 'Z' ? std::string{'_', char(letter - 'A' + 'a')} : std::string{letter};
    return snake;
}

// Builds one message. The values that it makes live as long as it does.
class Builder {
public:
    struct Field {
        template <class T>
        Field(const char* field_name, T&& given) : name(field_name), make([&given](Builder& it) { return it.Of(std::forward<T>(given)); }) {}

        const char* name;
        std::function<Value(Builder&)> make;
    };

    Value Object(std::initializer_list<Field> fields) {
        Value object(rapidjson::kObjectType);
        for (const Field& field : fields) {
            if (Value value = field.make(*this); !value.IsNull()) object.AddMember(rapidjson::StringRef(field.name), value, pool_);
        }
        return object;
    }

    template <class Rows, class Convert>
    Value List(const Rows& rows, Convert convert) {
        Value list(rapidjson::kArrayType);
        for (const auto& row : rows) list.PushBack(Of(convert(row)), pool_);
        return list;
    }

    template <class T>
    Value Optional(T value) { return Object({{"set", true}, {"value", value}}); }

    // A setting replaces the field of its name, but a list is added to that field's.
    Value With(Value object, const std::string& settings, const std::string& owner) {
        if (settings.find_first_not_of(" \t\r\n") == std::string::npos) return object;
        Document given(&pool_);
        if (Parse(given, settings).HasParseError() || !given.IsObject()) {
            const char* why = given.HasParseError() ? rapidjson::GetParseError_En(given.GetParseError()) : "It is another value.";
            error_ = owner + " must be a JSON object. " + why;
            return object;
        }
        for (auto it = given.MemberBegin(); it != given.MemberEnd(); ++it) {
            Value name = Of(SnakeCase(it->name.GetString()));
            const auto known = object.FindMember(name);
            if (known == object.MemberEnd()) {
                object.AddMember(name, it->value, pool_);
            } else if (known->value.IsArray() && it->value.IsArray()) {
                for (Value& row : it->value.GetArray()) known->value.PushBack(row, pool_);
            } else {
                known->value = it->value;
            }
        }
        return object;
    }

    Value Row(const Member& member, std::initializer_list<Field> fields) {
        Value row = Object(fields);
        row.AddMember("id", Of(member.id), pool_).AddMember("forward", Of(member.forward), pool_);
        return With(std::move(row), member.settings, "the settings of " + std::to_string(member.id));
    }

    Text Finish(const Value& message) const {
        rapidjson::StringBuffer buffer;
        rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
        message.Accept(writer);
        return {buffer.GetString(), error_};
    }

private:
    Value Of(Value&& value) { return std::move(value); }
    Value Of(bool value) { return Value(value); }
    Value Of(int value) { return Value(value); }
    Value Of(Id value) { return Value(value); }
    // As text, a number that is not finite reaches Limen, which names its field.
    Value Of(double value) { return std::isfinite(value) ? Value(value) : Of("NaN"); }
    Value Of(const char* text) { return *text ? Value(text, pool_) : Value(); }
    Value Of(const std::string& text) { return Of(text.c_str()); }
    Value Of(Vec it) { return Object({{"x", it.x}, {"y", it.y}, {"z", it.z}}); }
    Value Of(std::optional<Id> id) { return id ? Optional(*id) : Value(); }
    template <class T>
    Value Of(const std::vector<T>& values) { return List(values, [](T it) { return it; }); }

    Value::AllocatorType pool_;
    std::string error_;
};

Value AgentSpec(Builder& b, const Agent& it) {
    return b.Row(it, {{"position", it.position}, {"up", it.up}, {"velocity", it.velocity}, {"body", it.body}, {"team", it.team},
                      {"field_of_view", it.field_of_view_deg}, {"refresh", it.refresh_s},
                      {"localization_error", b.Optional(it.localization_error)}});
}

Value TaskSpec(Builder& b, const Agent& it) {
    Value task = b.Object({{"agent", it.id}, {"notice_curve", it.notice_curve}, {"expect", it.expect}, {"suspicious", it.is_suspicious},
                           {"share_by", it.shares_by_voice ? "SHARE_BY_VOICE" : "SHARE_BY_RADIO"}});
    return b.With(std::move(task), it.task, "the task of " + std::to_string(it.id));
}

Value EntitySpec(Builder& b, const Entity& it) {
    return b.Row(it, {{"position", it.position}, {"up", it.up}, {"velocity", it.velocity}, {"size", it.size}, {"kind", it.kind},
                      {"team", it.team}, {"priority", it.priority}});
}

Value SoundSpec(Builder& b, const Sound& it) {
    return b.Row(it, {{"position", it.position}, {"velocity", it.velocity}, {"kind", it.kind}, {"emitter", it.emitter},
                      {"spectrum", b.Object({{"preset", it.preset}, {"level", b.Object({{"value", it.level_db}})}})},
                      {"start", it.start_s}, {"duration", it.duration_s}, {"default_duration", kDefaultDurationS}, {"steady", it.is_steady},
                      {"directivity", std::vector<double>(it.directivity_db != 0, it.directivity_db)}});
}

Value EnvironmentSpec(Builder& b, const Snapshot& it) {
    const auto box = [&](const Box& row) {
        return b.Row(row, {{"center", row.position}, {"up", row.up}, {"size", row.size}, {"material", b.Object({{"name", row.material}})}});
    };
    const auto lamp = [&](const Lamp& row) {
        return b.Row(row, {{"position", row.position}, {"intensity", b.Optional(row.candelas)}, {"cone", row.cone_deg}, {"hidden", true}});
    };
    Sun sun;
    for (const Sun& other : it.suns) sun = other.lux > sun.lux ? other : sun;
    Value fields = b.Object({{"illuminance", b.Optional(it.illuminance_lux)}, {"ambient", b.Object({{"preset", it.ambient}})},
                             {"boxes", b.List(it.boxes, box)}, {"lights", b.List(it.lamps, lamp)}, {"sun", sun.forward * -1},
                             {"sun_illuminance", b.Object({{"value", sun.lux}})}});
    return b.With(std::move(fields), it.environment, "the environment");
}

// These readers take a field that is absent, or of another type, as empty.
const Value& At(const Value& object, const char* name) {
    static const Value absent;
    return object.IsObject() && object.HasMember(name) ? object[name] : absent;
}

Value::ConstArray RowsOf(const Value& object, const char* name) {
    static const Value none(rapidjson::kArrayType);
    return (At(object, name).IsArray() ? At(object, name) : none).GetArray();
}

std::string TextOf(const Value& value) { return value.IsString() ? value.GetString() : ""; }
std::string TextOf(const Value& row, const char* name) { return TextOf(At(row, name)); }
double NumberOf(const Value& row, const char* name) { return At(row, name).IsNumber() ? row[name].GetDouble() : 0; }
Id IdOf(const Value& row, const char* name) { return std::strtoll(TextOf(row, name).c_str(), nullptr, 10); }
bool IsSound(const Value& row) { return TextOf(row, "sensor") == "SENSOR_HEARING"; }

Vec VecOf(const Value& row, const char* name) {
    const Value& xyz = At(row, name);
    return {NumberOf(xyz, "x"), NumberOf(xyz, "y"), NumberOf(xyz, "z")};
}

EventKind KindOf(const Value& row) {
    const std::string kind = TextOf(row, "kind");
    const auto found = std::find_if(std::begin(kEventKinds), std::end(kEventKinds), [&](const char* it) { return kind == std::string("EVENT_KIND_") + it; });
    return found == std::end(kEventKinds) ? EventKind::kUnknown : static_cast<EventKind>(found - kEventKinds);
}

}  // namespace

std::string EngineOptions(const Options& options) {
    Builder b;
    return b.Finish(b.Object({{"threads", options.threads}, {"cache_dir", options.cache_dir}})).json;
}

std::string SessionOptions(const Options& options) {
    Builder b;
    return b.Finish(b.Object({{"record", options.record_path}})).json;
}

std::string SceneSource(const Triangles& triangles) {
    Builder b;
    std::vector<double> coordinates;
    for (const Vec it : triangles.vertices) coordinates.insert(coordinates.end(), {it.x, it.y, it.z});
    const auto widen = [](std::uint32_t it) { return Id{it}; };
    const auto material = [&](const std::string& it) { return b.Object({{"name", it}}); };
    return b.Finish(b.Object({{"vertices", coordinates}, {"triangles", b.List(triangles.indices, widen)},
                              {"triangle_materials", b.List(triangles.triangle_materials, widen)},
                              {"materials", b.List(triangles.materials, material)}})).json;
}

Text PerceiveRequest(const Snapshot& it, double time_s, const std::string& state) {
    Builder b;
    const auto table = [&](const auto& rows, auto spec) { return b.List(rows, [&](const auto& row) { return spec(b, row); }); };
    Value request = b.Object({{"frame", kFrame}, {"time", time_s}, {"state", state}, {"environment", EnvironmentSpec(b, it)},
                              {"agents", table(it.agents, AgentSpec)}, {"tasks", table(it.agents, TaskSpec)},
                              {"entities", table(it.entities, EntitySpec)}, {"sounds", table(it.sounds, SoundSpec)},
                              {"predictable", it.is_predictable}, {"events_only", !it.with_beliefs}, {"with_motion", true},
                              {"with_meters", true}, {"vocabulary", 1}});
    return b.Finish(b.With(std::move(request), it.settings, "the world's settings"));
}

Text LightAtRequest(const Snapshot& it) {
    Builder b;
    std::vector<double> points;
    for (const Entity& entity : it.entities) {
        const Vec middle = entity.position + entity.up * (entity.size.z / 2);
        if (entity.measures_light) points.insert(points.end(), {middle.x, middle.y, middle.z});
    }
    return b.Finish(b.Object({{"frame", kFrame}, {"environment", EnvironmentSpec(b, it)}, {"points", points}}));
}

Text EditStateRequest(const std::string& edit, const std::string& state) {
    Builder b;
    return b.Finish(b.With(b.Object({{"frame", kFrame}, {"states", std::vector<std::string>(!state.empty(), state)}}), edit, "an edit"));
}

std::string WithField(const std::string& object, const char* name, const std::string& value) {
    return std::string("{\"") + name + "\":" + value + "," + object.substr(1);
}

Report ReadReport(const std::string& perceive_response) {
    Document reply;
    Parse(reply, perceive_response);
    Report report;
    const auto mind = [&](const Value& row) -> Mind& { return report.minds[IdOf(row, "agent")]; };
    for (const Value& row : RowsOf(reply, "gaze")) {
        mind(row) = {VecOf(row, "eye"), VecOf(row, "head"), VecOf(row, "body"), VecOf(row, "focus"), {}, 0, {}, {}};
    }
    for (const Value& row : RowsOf(reply, "awareness")) mind(row).awareness[IdOf(row, "entity")] = NumberOf(row, "awareness");
    for (const Value& row : RowsOf(reply, "suspicion")) {
        mind(row).suspicion = NumberOf(row, "level");
        mind(row).suspected_place = VecOf(row, "position");
    }
    for (const Value& row : RowsOf(reply, "memory")) {
        mind(row).beliefs.push_back({IdOf(row, "subject"), IsSound(row), At(row, "hearsay").IsTrue(), VecOf(row, "predicted"),
                                     NumberOf(row, "uncertainty"), NumberOf(row, "age"), TextOf(row, "kind")});
    }
    for (const Value& row : RowsOf(reply, "events")) {
        report.events.push_back({KindOf(row), IdOf(row, "agent"), IdOf(row, "subject"), IsSound(row), NumberOf(row, "time"),
                                 At(row, "level").IsInt() ? row["level"].GetInt() : 0, VecOf(row, "position"), TextOf(row, "label"),
                                 TextOf(row, "attribute"), TextOf(row, "value")});
    }
    return report;
}

std::vector<double> ReadIlluminance(const std::string& light_at_response) {
    Document reply;
    std::vector<double> lux;
    for (const Value& it : RowsOf(Parse(reply, light_at_response), "illuminance")) lux.push_back(it.GetDouble());
    return lux;
}

std::string ReadString(const std::string& response, const char* field) {
    Document reply;
    return TextOf(Parse(reply, response), field);
}

std::string WriteSaved(const Saved& saved) {
    Builder b;
    return b.Finish(b.Object({{"time", saved.time_s}, {"state", saved.state}, {"reply", saved.reply}, {"edits", saved.edits}})).json;
}

std::optional<Saved> ReadSaved(const std::string& text) {
    Document document;
    if (!At(Parse(document, text), "time").IsNumber() || !At(document, "edits").IsArray()) return std::nullopt;
    Saved saved{NumberOf(document, "time"), TextOf(document, "state"), TextOf(document, "reply"), {}};
    for (const Value& edit : RowsOf(document, "edits")) saved.edits.push_back(TextOf(edit));
    return saved;
}

}  // namespace limen::game::json
