set(ir core/base core/tensor core/graph)

lowerdeck_module(base LINKS fmt::fmt tl::expected PRIVATE_LINKS TBB::tbb)
lowerdeck_module(tensor HOT USES core/base)
lowerdeck_module(graph USES core/base core/tensor)
lowerdeck_module(kernels HOT USES core/base core/tensor)
lowerdeck_module(drawing HOT USES core/base)
lowerdeck_module(ops USES ${ir} PRIVATE_LINKS ONNX::onnx protobuf::libprotobuf)
lowerdeck_module(formats/onnx USES ${ir} core/ops PRIVATE_LINKS ONNX::onnx protobuf::libprotobuf)
lowerdeck_module(formats/tflite USES ${ir} core/ops PRIVATE_LINKS flatbuffers::flatbuffers)
lowerdeck_module(formats/samples HOT USES ${ir} PRIVATE_LINKS Qt6::Gui PkgConfig::libzip)
lowerdeck_module(rewrite USES ${ir})
lowerdeck_module(run
  USES ${ir} core/kernels core/ops core/formats/onnx core/formats/samples core/rewrite
  PRIVATE_LINKS onnxruntime::onnxruntime)
lowerdeck_module(quant HOT USES ${ir} core/kernels core/ops core/formats/samples core/run)
lowerdeck_module(rules USES ${ir} core/ops core/rewrite core/run core/quant)
lowerdeck_module(project
  USES ${ir} core/kernels core/ops core/formats/onnx core/formats/tflite core/formats/samples
       core/rewrite core/run core/quant core/rules
  PRIVATE_LINKS nlohmann_json::nlohmann_json)
