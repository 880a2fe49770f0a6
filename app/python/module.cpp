// The extension module lowerdeck._native, whose types are in lowerdeck/_native.pyi. Reports cross
// as JSON, and all work is done without the interpreter's lock.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "app/commands/picture_plugins.h"
#include "app/python/model.h"
#include "core/project/recipe_json.h"

namespace lowerdeck::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Limits = std::map<std::string, double>;

template <Safeguard>
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Names in a model need not be UTF-8, but Python's texts must.
std::string validText(const std::string& text) {
  return Json::parse(jsonText(text)).get<std::string>();
}

template <class T>
T valueOrRaise(Result<T> result) {
  if (result) return std::move(result).take();
  const std::string message = validText(withWayOut(result.error()));
  const Safeguard safeguard = result.error().safeguard;
  if (safeguard == Safeguard::Overwrite) throw Refusal<Safeguard::Overwrite>(message);
  if (safeguard == Safeguard::Floor) throw Refusal<Safeguard::Floor>(message);
  throw Refusal<Safeguard::None>(message);
}

auto unlocked(const auto& work) {
  const nb::gil_scoped_release release;
  return valueOrRaise(work());
}

// NumPy has no 4-bit integers and no bfloat16, so these are widened.
nb::object arrayOf(Tensor tensor) {
  using enum ElementType;
  for (const auto& [narrow, wide] : {std::pair(Int4, Int8), {UInt4, UInt8}, {BFloat16, Float32}}) {
    if (tensor.element() == narrow) tensor = cast(tensor, wide);
  }
  if (!isNumeric(tensor.element()))
    throw Refusal<Safeguard::None>("a tensor of " + nameOf(tensor.element()) + " has no array.");
  const nb::bytearray bytes(tensor.bytes().data(), tensor.bytes().size());
  return nb::module_::import_("numpy").attr("ndarray")(tensor.shape(), nameOf(tensor.element()),
                                                       bytes);
}

nb::dict dictOf(const std::vector<WholeOutput>& outputs) {
  nb::dict arrays;
  for (const WholeOutput& output : outputs)
    arrays[validText(output.name).c_str()] = arrayOf(output.tensor);
  return arrays;
}

nb::list listOf(std::span<const SampleOutputs> samples) {
  nb::list list;
  for (const SampleOutputs& sample : samples) {
    list.append(nb::make_tuple(sample.index, validText(sample.name), sample.label,
                               dictOf(sample.inFloat), dictOf(sample.converted)));
  }
  return list;
}

// The function gives a title and both figures, or None to stop the work. It must outlive the
// metric.
CustomMetric metricOf(nb::handle function) {
  if (function.is_none()) return {};
  return [function](std::span<const SampleOutputs> samples) -> Result<TaskMetric> {
    const nb::gil_scoped_acquire acquire;
    const nb::object answer = function(listOf(samples));
    if (answer.is_none()) return Failure(Error{"Cancelled.", true});
    const auto [title, inFloat, converted] =
        nb::cast<std::tuple<std::string, double, double>>(answer);
    return TaskMetric{kCustomMetric, title, inFloat, converted};
  };
}

void bindCall(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def(nb::init<int>())
      .def("cancel", &Call::cancel)
      .def("progress",
           [](Call& call) {
             const auto [stage, done, total] = call.progress();
             return std::tuple(validText(stage), done, total);
           })
      .def("take_notes", [](Call& call) { return jsonText(call.takeNotes()); });
}

void bindConverting(nb::class_<Model>& type) {
  type.def_static("lower",
                  [](const Path& path, const std::string& options, const Paths& paths, Call& call) {
                    return unlocked([&] { return Model::lower(path, options, paths, call); });
                  })
      .def("finished", [](const Model& model,
                          Call& call) { return unlocked([&] { return model.finished(call); }); })
      .def("replayed",
           [](const Model& model, const Recipe& recipe, Call& call) {
             return unlocked([&] { return model.replayed(recipe, call); });
           })
      .def("judged_on", [](const Model& model,
                           const Paths& paths) { return valueOrRaise(model.judgedOn(paths)); })
      .def("input_names", &Model::inputNames)
      .def("carries_state", &Model::carriesState)
      .def("class_count",
           [](const Model& model) {
             return classCountOf(model.conversion.floatGraph, model.conversion.recipe.streaming);
           })
      .def("reading_of", [](const Model& model, const std::string& input, const Shape& shape) {
        const ArrayReading reading = valueOrRaise(model.readingOf(input, shape));
        return std::pair(reading.rows, reading.hasAllAxes);
      });
}

void bindLooking(nb::class_<Model>& type) {
  type.def("recipe",
           [](const Model& model) {
             return jsonText(valueOrRaise(recipeJson(model.conversion.recipe, {})));
           })
      .def(
          "graph",
          [](const Model& model, std::optional<int64_t> step) {
            return jsonText(unlocked([&] { return model.graphJson(step); }));
          },
          nb::arg("step").none())
      .def("steps",
           [](const Model& model, bool check, Call& call) {
             return jsonText(unlocked([&] { return model.steps(check, call); }));
           })
      .def(
          "values",
          [](const Model& model, const std::string& name, std::optional<int64_t> step,
             int64_t sample, bool real, Call& call) {
            return arrayOf(unlocked([&] { return model.values(name, step, sample, real, call); }));
          },
          nb::arg("name"), nb::arg("step").none(), nb::arg("sample"), nb::arg("real"),
          nb::arg("call"))
      .def("outputs", [](const Model& model, Call& call) {
        return listOf(unlocked([&] { return model.outputs(call); }));
      });
}

void bindJudging(nb::class_<Model>& type) {
  type.def(
          "compare",
          [](const Model& model, Call& call, nb::handle metric, bool findings, bool tryFixes,
             bool showsSamples, std::optional<double> minSqnr, std::optional<double> maxDrop,
             std::optional<int64_t> maxSize, const Limits& minMetrics, const Limits& maxMetrics) {
            const ReportRequest request{
                {minSqnr, maxDrop, maxSize, minMetrics, maxMetrics}, findings, tryFixes};
            const CustomMetric custom = metricOf(metric);
            const Compared compared =
                unlocked([&] { return model.compare(request, custom, showsSamples, call); });
            return std::pair(jsonText(compared.json), validText(compared.html));
          },
          nb::arg("call"), nb::arg("metric").none(), nb::arg("findings"), nb::arg("try_fixes"),
          nb::arg("report_samples"), nb::arg("min_sqnr").none(),
          nb::arg("max_accuracy_drop").none(), nb::arg("max_size").none(), nb::arg("min_metric"),
          nb::arg("max_metric"))
      .def(
          "tune",
          [](const Model& model, Call& call, nb::handle onCalibration, nb::handle onSamples,
             bool mixed, std::optional<int64_t> maxSize, std::optional<int64_t> maxArena,
             std::optional<double> minSqnr, const Limits& minMetrics, std::optional<size_t> point) {
            const TuningGoal goal{mixed,   maxSize,    maxArena,
                                  minSqnr, minMetrics, metricOf(onCalibration)};
            const CustomMetric judge = metricOf(onSamples);
            Tuned tuned = unlocked([&] { return model.tune(goal, judge, point, call); });
            return std::pair(std::move(tuned.recipe), jsonText(tuned.json));
          },
          nb::arg("call"), nb::arg("on_calibration").none(), nb::arg("on_samples").none(),
          nb::arg("mixed"), nb::arg("max_size").none(), nb::arg("max_arena").none(),
          nb::arg("min_sqnr").none(), nb::arg("min_metric"), nb::arg("point").none());
}

void bindSaving(nb::class_<Model>& type) {
  type.def(
          "save",
          [](const Model& model, const Path& path, bool isBundle, std::optional<double> minSqnr,
             bool overwrite, Call& call) {
            const ExportRequest request{isBundle ? Path() : path, isBundle ? path : Path(),
                                        minSqnr};
            return validText(unlocked([&] { return model.save(request, overwrite, call); }));
          },
          nb::arg("path"), nb::arg("is_bundle"), nb::arg("min_sqnr").none(), nb::arg("overwrite"),
          nb::arg("call"))
      .def("save_report",
           [](const Model& model, const Path& path, const std::string& html, bool overwrite) {
             valueOrRaise(model.saveReport(path, html, overwrite));
           })
      .def("save_recipe", [](const Model& model, const Path& path, const Paths& paths,
                             bool overwrite, const nb::callable& addFiles) {
        valueOrRaise(model.saveRecipe(path, paths, overwrite, [&] { addFiles(); }));
      });
}

void bindAll(nb::module_& module) {
  // Conversions in a notebook's variables are still alive when the interpreter ends.
  nb::set_leak_warnings(false);
  module.attr("version") = LOWERDECK_VERSION;
  const nb::exception<Refusal<Safeguard::None>> error(module, "Error");
  const nb::exception<Refusal<Safeguard::Overwrite>> overwrite(module, "OverwriteError", error);
  const nb::exception<Refusal<Safeguard::Floor>> floor(module, "FloorError", error);

  module.def("use_own_picture_plugins", useOwnPicturePlugins);
  module.def("keywords", [] {
    nb::list list;
    for (const auto& [name, help, isPath] : keywords())
      list.append(nb::make_tuple(name, help, isPath));
    return list;
  });
  bindCall(module);
  const nb::class_<Recipe> recipe(module, "Recipe");
  nb::class_<Model> model(module, "Model");
  for (const auto bind : {bindConverting, bindLooking, bindJudging, bindSaving}) bind(model);
}

}  // namespace
}  // namespace lowerdeck::python

NB_MODULE(_native, module) { lowerdeck::python::bindAll(module); }  // NOLINT
