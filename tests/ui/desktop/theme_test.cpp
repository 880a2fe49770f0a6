#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusServer>
#include <QDBusVariant>
#include <QDBusVirtualObject>
#include <QScopeGuard>
#include <cmath>

#include "tests/ui/quick_demo.h"
#include "ui/shell/desktop/desktop_scheme.h"
#include "ui/theme/theme.h"

namespace lowerdeck::test {
namespace {

auto lightAgainAfterwards() {
  return qScopeGuard([] {
    theme::choose(theme::Choice::Light);
    theme::setSystemDark(false);
  });
}

// As WCAG 2 defines it.
double contrastOf(const QColor& one, const QColor& other) {
  const auto luminance = [](const QColor& color) {
    const auto linear = [](double c) {
      return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    };
    return 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) +
           0.0722 * linear(color.blueF()) + 0.05;
  };
  return std::max(luminance(one) / luminance(other), luminance(other) / luminance(one));
}

double shareOfLightPixels(const QImage& picture) {
  double light = 0;
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) light += qGray(picture.pixel(x, y)) > 235 ? 1 : 0;
  }
  return light / picture.width() / picture.height();
}

TEST(Theme, TextCanBeReadInBoth) {
  for (const auto side : {&theme::Color::light, &theme::Color::dark}) {
    for (const theme::Color text :
         {theme::kText, theme::kMuted, theme::kAccent, theme::kGood, theme::kWarning, theme::kBad})
      EXPECT_GE(contrastOf(text.*side, theme::kPanel.*side), 4.5);
  }
}

TEST_F(WindowTest, ASwitchOfTheThemeReachesEveryWorkspace) {
  const auto restore = lightAgainAfterwards();
  open(writeQuickDemo(scratch_));
  for (const Workspace workspace :
       {Workspace::Steps, Workspace::Quantization, Workspace::Compare}) {
    theme::choose(theme::Choice::Light);
    window_.showWorkspace(workspace);
    settle();
    EXPECT_GT(shareOfLightPixels(window_.grab().toImage()), 0.5);

    theme::choose(theme::Choice::Dark);
    settle();
    EXPECT_LT(shareOfLightPixels(window_.grab().toImage()), 0.01);
  }
}

// A desktop that prefers dark.
class DarkPortal : public QDBusVirtualObject {
 public:
  QString introspect(const QString& /*path*/) const override { return {}; }
  bool handleMessage(const QDBusMessage& call, const QDBusConnection& bus) override {
    const QVariant dark = QVariant::fromValue(QDBusVariant(1U));
    return call.member() == "Read" &&
           bus.send(call.createReply(QVariant::fromValue(QDBusVariant(dark))));
  }
};

TEST(Theme, FollowsTheDesktopsPortal) {
  const auto restore = lightAgainAfterwards();
  const ScratchFolder scratch;
  const QString path = "/org/freedesktop/portal/desktop";
  DarkPortal portal;
  std::optional<QDBusConnection> desktop;
  QDBusServer server(QString("unix:path=") + (scratch / "bus").c_str());
  QObject::connect(&server, &QDBusServer::newConnection, &portal, [&](const QDBusConnection& peer) {
    desktop.emplace(peer).registerVirtualObject(path, &portal);
  });
  const QDBusConnection bus = QDBusConnection::connectToPeer(server.address(), "portal");
  waitUntil([&] { return desktop.has_value(); });
  theme::choose(theme::Choice::System);

  const DesktopScheme scheme(bus, nullptr);
  waitUntil(theme::isDark);

  desktop->send(
      QDBusMessage::createSignal(path, "org.freedesktop.portal.Settings", "SettingChanged")
      << "org.freedesktop.appearance" << "color-scheme" << QVariant::fromValue(QDBusVariant(2U)));
  EXPECT_TRUE(QTest::qWaitFor([] { return !theme::isDark(); }, 20'000));
  EXPECT_EQ(QApplication::palette().color(QPalette::Base), QColor(Qt::white));
  QDBusConnection::disconnectFromPeer("portal");
}

}  // namespace
}  // namespace lowerdeck::test
