<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TFLite model</comment>
    <glob pattern="*.tflite"/>
    <magic priority="50">
      <match type="string" offset="4" value="TFL3"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-mnn">
    <comment>MNN model</comment>
    <glob pattern="*.mnn"/>
  </mime-type>
</mime-info>
