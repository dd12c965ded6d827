#include "isp/image/text/lettering.h"

#include <pango/pangoft2.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {
namespace {

template <typename T>
using Object = std::unique_ptr<T, decltype([](T* object) { g_object_unref(object); })>;
using FontDescription = std::unique_ptr<PangoFontDescription, decltype(&pango_font_description_free)>;

/// One for the process, so that a new pipeline finds its fonts loaded.
struct Typesetter {
  std::mutex mutex;
  Object<PangoFontMap> fonts{pango_ft2_font_map_new()};
  Object<PangoContext> context{pango_font_map_create_context(fonts.get())};
  Object<PangoLayout> layout{pango_layout_new(context.get())};
};

}  // namespace

int drawText(const std::string& text, const Lettering& lettering, Size size, std::span<uint8_t> coverage) {
  static Typesetter typesetter;
  const std::lock_guard lock(typesetter.mutex);
  for (const std::string* given : {&text, &lettering.font}) {
    if (!g_utf8_validate_len(given->data(), given->size(), nullptr))
      throw InputError("its text is not UTF-8; save the configuration in that encoding");
  }
  const FontDescription font(pango_font_description_from_string(lettering.font.c_str()),
                             pango_font_description_free);
  pango_font_description_set_absolute_size(font.get(), lettering.pixels * PANGO_SCALE);
  if (!Object<PangoFont>(pango_context_load_font(typesetter.context.get(), font.get())))
    throw InputError("no font is installed; install one, such as fonts-dejavu-core");

  PangoLayout* layout = typesetter.layout.get();
  pango_layout_set_font_description(layout, font.get());
  pango_layout_set_width(layout, std::max(size.width - 2 * lettering.margin, 1) * PANGO_SCALE);
  pango_layout_set_height(layout, std::max(size.height - 2 * lettering.margin, 1) * PANGO_SCALE);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  // Or a name in Hebrew or Arabic would move the text to the other corner.
  pango_layout_set_auto_dir(layout, false);
  pango_layout_set_alignment(layout, lettering.alignRight ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  pango_layout_set_text(layout, text.data(), static_cast<int>(text.size()));
  if (pango_layout_get_unknown_glyphs_count(layout) > 0)
    log::warnOnce("no font has all of the overlay's characters; install one that does, such as Noto");

  std::ranges::fill(coverage, 0);
  FT_Bitmap bitmap{.rows = static_cast<unsigned>(size.height),
                   .width = static_cast<unsigned>(size.width),
                   .pitch = size.width,
                   .buffer = coverage.data(),
                   .num_grays = 256,
                   .pixel_mode = FT_PIXEL_MODE_GRAY};
  pango_ft2_render_layout(&bitmap, layout, lettering.margin, lettering.margin);
  int height = 0;
  pango_layout_get_pixel_size(layout, nullptr, &height);
  return std::min(height + 2 * lettering.margin, size.height);
}

}  // namespace ispd
