#include "ui/panels/compare/layer_maps.h"

#include <QBoxLayout>
#include <QSpinBox>
#include <QStackedWidget>
#include <cmath>

#include "core/backends/backends.h"
#include "core/measure/comparison/channel_difference.h"
#include "core/measure/comparison/layer_trace.h"
#include "core/measure/last_axis.h"
#include "ui/models/scheme_names.h"
#include "ui/panels/compare/arithmetic_panel.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/map_plot.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

bool isPictureLike(const Shape& shape) { return shape.size() == 4 && shape[1] * shape[2] > 1; }

// One channel of an NHWC tensor, or all of any other tensor in rows of about equal length.
MapData gridOf(const Tensor& tensor, int channel) {
  const std::span<const float> values = tensor.data<float>();
  const Shape& shape = tensor.shape();
  MapData grid;
  if (isPictureLike(shape)) {
    grid.rows = static_cast<int>(shape[0] * shape[1]);
    grid.columns = static_cast<int>(shape[2]);
    for (size_t i = channel; i < values.size(); i += shape[3]) grid.values.push_back(values[i]);
    return grid;
  }
  const auto count = static_cast<int>(values.size());
  grid.columns = std::max(1, count <= 10 ? count : static_cast<int>(std::ceil(std::sqrt(count))));
  grid.rows = (count + grid.columns - 1) / grid.columns;
  grid.values.assign(values.begin(), values.end());
  grid.values.resize(static_cast<size_t>(grid.rows) * grid.columns, NAN);
  return grid;
}

// The float and converted maps share a colour scale, and the difference has 0 in the middle.
void setColorRanges(MapData& reference, MapData& converted, MapData& error) {
  Summary both = summarize(reference.values);
  both.merge(summarize(converted.values));
  if (both.finite > 0) {
    reference.low = converted.low = both.min;
    reference.high = converted.high = both.max;
  }
  const Summary errors = summarize(error.values);
  error.high = errors.finite > 0 && errors.largestMagnitude() > 0 ? errors.largestMagnitude() : 1;
  error.low = -error.high;
}

// "[0, 12, 9, 17]"
QString placeText(const Shape& shape, int64_t index) {
  QStringList place;
  for (auto size = shape.rbegin(); size != shape.rend(); index /= *size++)
    place.prepend(QString::number(index % *size));
  return '[' + place.join(", ") + ']';
}

}  // namespace

LayerMaps::LayerMaps(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader),
      hint_(
          new PlainLabel("click a value to see its arithmetic", theme::bodyFont(), theme::kMuted)),
      channel_(new QSpinBox),
      pages_(new QStackedWidget),
      message_(new EmptyState),
      reference_(new MapPlot(MapPlot::Colors::Sequential, "float")),
      converted_(new MapPlot(MapPlot::Colors::Sequential, "int8, dequantized")),
      difference_(new MapPlot(MapPlot::Colors::Diverging, "difference")),
      errorsHeader_(new SectionHeader({}, "accumulated, on this sample")),
      channelErrors_(new BarPlot),
      arithmetic_(new ArithmeticPanel),
      details_(new QStackedWidget),
      lane_(document.jobs()),
      traceLane_(document.jobs()) {
  channel_->setAccessibleName("Channel");
  channel_->setKeyboardTracking(false);
  header_->addControl(hint_);  // Unlike the note, it does not give way to a long name.
  header_->addControl(channel_);
  channelErrors_->setAccessibleName("Error per channel");

  QWidget* maps = stackOf({reference_, converted_, difference_}, Qt::Horizontal);
  QWidget* errors = stackOf({errorsHeader_, channelErrors_});
  details_->addWidget(errors);
  details_->addWidget(arithmetic_);
  QWidget* content = stackOf({maps, details_});
  auto* layout = static_cast<QBoxLayout*>(content->layout());
  layout->setStretch(0, 1);
  layout->setStretch(1, 1);
  channelErrors_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  pages_->addWidget(message_);
  pages_->addWidget(content);
  fillWith(*this, stackOf({header_, pages_}));

  for (MapPlot* map : {reference_, converted_, difference_}) {
    connect(map, &MapPlot::clicked, this, &LayerMaps::traceCell);
  }
  connect(arithmetic_, &ArithmeticPanel::closed, this, [this] { traceCell(-1); });
  connect(channel_, &QSpinBox::valueChanged, this, &LayerMaps::choose);
  connect(channelErrors_, &BarPlot::clicked, this, &LayerMaps::choose);
  connect(&document, &Document::channelChanged, this, &LayerMaps::showCurrentChannel);
}

void LayerMaps::showMessage(const QString& message) {
  lane_.drop();
  loaded_ = {};
  traceCell(-1);
  header_->setTitle("Maps");
  header_->setNote({});
  hint_->hide();
  channel_->hide();
  message_->setText(message);
  pages_->setCurrentWidget(message_);
}

void LayerMaps::showLayer(const LayerComparison& layer, int64_t sample) {
  header_->setNote("running " + qText(layer.name) + "…");
  lane_.start(
      [conversion = document_.conversion(), samples = document_.evaluation()->samples, layer,
       sample](const Task&) -> Result<Loaded> {
        const LayerTensors tensors =
            TRY(layerTensors(comparedModels(*conversion), samples, sample, layer.node));
        const Graph& graph = conversion->timeline.result();
        return Loaded{layer.node,
                      qText(layer.name),
                      qText(samples.name(sample)),
                      tensors,
                      channelDifferences(tensors),
                      sample,
                      backendOf(graph).hasArithmeticTrace(graph, graph.node(layer.node)),
                      qText(lastAxisNameOf(graph, graph.node(layer.node).output()))};
      },
      [this](Result<Loaded> loaded) {
        if (!loaded) return showMessage(qText(loaded.error().message));
        if (loaded->tensors.reference.size() == 0)
          return showMessage("This layer's output is empty.");
        if (loaded->node != loaded_.node) cell_ = -1;
        loaded_ = std::move(*loaded);
        showCaptions();
        showChannelErrors();
        showCurrentChannel();
        pages_->setCurrentIndex(1);
      });
}

void LayerMaps::showCaptions() {
  const Graph& graph = document_.timeline().result();
  const TensorType& type = graph.type(graph.node(loaded_.node).output());
  const Precision precision = document_.conversion()->recipe.quantize;
  const bool dequantized = document_.evaluation()->comparison.againstDequantized;
  reference_->setCaption(dequantized ? "dequantized model" : "float");
  if (type.quant) return converted_->setCaption(qText(nameOf(type.element)) + ", dequantized");
  converted_->setCaption(precision == Precision::Float ? "this file"
                                                       : precisionName(precision) + " model");
}

void LayerMaps::traceCell(int cell) {
  const bool shown = loaded_.traceable && cell >= 0 && cell < loaded_.tensors.reference.size();
  cell_ = shown ? cell : -1;
  for (MapPlot* map : {reference_, converted_, difference_}) map->setMarked(cell_);
  if (!shown) {
    traceLane_.drop();
    return details_->setCurrentIndex(0);
  }
  const Shape& shape = loaded_.tensors.reference.shape();
  const int64_t index = isPictureLike(shape) ? cell * shape[3] + channel_->value() : cell;
  traceLane_.start(
      [conversion = document_.conversion(), samples = document_.evaluation()->samples,
       sample = loaded_.sample, node = loaded_.node, index](const Task&) {
        return traceLayer(comparedModels(*conversion), samples, sample, node, index);
      },
      [this, title = "Output " + placeText(shape, index)](const Result<ArithmeticTrace>& trace) {
        arithmetic_->showTrace(title, trace, reference_->accessibleName());
        details_->setCurrentWidget(arithmetic_);
      });
}

void LayerMaps::showChannelErrors() {
  errorsHeader_->setTitle("Error per " + loaded_.axis);
  channel_->setPrefix(loaded_.axis + ' ');
  BarData data{.caption = loaded_.axis + ", root mean square of the difference"};
  const double perChannel =
      static_cast<double>(loaded_.tensors.reference.size()) / loaded_.channels.size();
  for (const Difference& channel : loaded_.channels)
    data.bars.push_back(std::sqrt(channel.noise / perChannel));
  data.hoverText = [channels = loaded_.channels, axis = loaded_.axis](int index) {
    return QString(axis + " %1 · %2\nlargest difference %3")
        .arg(QString::number(index), decibelText(channels[index].sqnrDb()),
             numberText(channels[index].largest));
  };
  channelErrors_->setData(std::move(data));
}

void LayerMaps::showCurrentChannel() {
  const std::vector<Difference>& channels = loaded_.channels;
  if (channels.empty()) return;
  // Until the user picks one, it is the one that is furthest off.
  const auto worst = std::ranges::max_element(channels, {}, &Difference::noise) - channels.begin();
  const std::optional<int> chosen = document_.channel();
  const int channel = chosen && *chosen < std::ssize(channels) ? *chosen : static_cast<int>(worst);

  const Shape& shape = loaded_.tensors.reference.shape();
  const bool picture = isPictureLike(shape);
  const QSignalBlocker quiet(channel_);
  channel_->setMaximum(static_cast<int>(channels.size()) - 1);
  channel_->setValue(channel);
  channel_->setVisible(picture);
  channelErrors_->setHighlighted(channel);
  header_->setTitle(loaded_.name);
  header_->setNote(loaded_.sampleName + " · " + qText(shapeText(shape)) +
                   (picture ? "" : " · all values"));
  hint_->setVisible(loaded_.traceable);

  MapData reference = gridOf(loaded_.tensors.reference, channel);
  MapData converted = gridOf(loaded_.tensors.converted, channel);
  MapData error = converted;
  for (size_t i = 0; i < error.values.size(); ++i) error.values[i] -= reference.values[i];
  setColorRanges(reference, converted, error);
  reference.hoverText = converted.hoverText = error.hoverText = [this, picture](int cell) {
    const MapData& floats = reference_->mapData();
    if (cell >= loaded_.tensors.reference.size()) return QString();
    const QString place =
        picture ? QString("row %1, column %2").arg(cell / floats.columns).arg(cell % floats.columns)
                : QString("element %1").arg(cell);
    return QString("%1\n%2 %3\nconverted %4\ndifference %5")
        .arg(place, reference_->accessibleName(), numberText(floats.values[cell]),
             numberText(converted_->mapData().values[cell]),
             numberText(difference_->mapData().values[cell]));
  };
  reference_->setData(std::move(reference));
  converted_->setData(std::move(converted));
  difference_->setData(std::move(error));
  traceCell(cell_);
}

void LayerMaps::choose(int channel) {
  document_.select(loaded_.node);
  document_.selectChannel(channel);
}

}  // namespace lowerdeck
