set(ir core/base core/tensor core/graph)

lowerdeck_module(base LINKS fmt::fmt tl::expected PRIVATE_LINKS TBB::tbb)
lowerdeck_module(tensor HOT USES core/base PRIVATE_LINKS hwy::hwy)
lowerdeck_module(graph HOT USES core/base core/tensor)
lowerdeck_module(kernels HOT USES core/base core/tensor PRIVATE_LINKS hwy::hwy)
include(kernels/options.cmake)
lowerdeck_kernel_options(core_kernels)
lowerdeck_module(drawing HOT USES core/base)
lowerdeck_module(ops USES ${ir} PRIVATE_LINKS ONNX::onnx protobuf::libprotobuf)
lowerdeck_module(onnx USES ${ir} core/ops PRIVATE_LINKS ONNX::onnx protobuf::libprotobuf)
lowerdeck_module(samples HOT USES ${ir} core/ops core/onnx
  PRIVATE_LINKS Qt6::Gui PkgConfig::icu PkgConfig::libzip PkgConfig::sound
    nlohmann_json::nlohmann_json)
lowerdeck_module(rewrite HOT USES ${ir})
lowerdeck_module(raise USES ${ir} core/ops core/rewrite)
lowerdeck_module(run USES ${ir} core/ops core/onnx core/rewrite core/raise
  PRIVATE_LINKS onnxruntime::onnxruntime)

set(common ${ir} core/kernels core/ops core/samples core/rewrite core/raise core/run)
lowerdeck_module(backend USES ${common})

# lowerdeck_schema(TARGET FILE [options of flatc...])
function(lowerdeck_schema target schema)
  cmake_path(GET schema STEM name)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  add_custom_command(OUTPUT ${generated}/${name}_generated.h
    COMMAND flatbuffers::flatc --cpp --scoped-enums --no-warnings ${ARGN} -o ${generated}
      ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
    DEPENDS ${schema} VERBATIM)
  lowerdeck_make_first(${target} schema ${generated}/${name}_generated.h)
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
endfunction()

# Only core/backends and core/board may use a backend's folder.
lowerdeck_module(tflite USES ${common} core/backend LINKS flatbuffers::flatbuffers)
lowerdeck_schema(core_tflite tflite/file/schema.fbs)
lowerdeck_module(mnn USES ${common} core/backend LINKS flatbuffers::flatbuffers)
lowerdeck_schema(core_mnn mnn/file/mnn.fbs --gen-object-api --reflect-names)
lowerdeck_module(backends USES ${common} core/backend core/tflite core/mnn)

list(APPEND common core/backend core/backends)
lowerdeck_module(measure HOT USES ${common} PRIVATE_LINKS Eigen3::Eigen)
lowerdeck_module(quant HOT USES ${common} core/measure PRIVATE_LINKS Eigen3::Eigen)
list(APPEND common core/measure core/quant)
lowerdeck_module(rules USES ${common} core/onnx)
list(APPEND common core/rules)
lowerdeck_module(edit USES ${common} PRIVATE_LINKS ONNX::onnx protobuf::libprotobuf)
lowerdeck_module(project USES ${common} core/onnx core/edit LINKS cereal::cereal
  PRIVATE_LINKS nlohmann_json::nlohmann_json)
lowerdeck_module(diff USES ${common} core/project)
lowerdeck_module(board COLD USES ${common} core/project core/tflite)
lowerdeck_module(advise HOT USES ${common} core/project)
