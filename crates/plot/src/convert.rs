//! From SVG to PNG and PDF. resvg shapes the text, and takes from the system's fonts what ours lacks.

use std::sync::{Arc, LazyLock};

use krilla::page::PageSettings;
use krilla_svg::SurfaceExt;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{Options, Tree};

/// A PNG's pixels for each of the figure's.
const SCALE: f32 = 2.0;

/// DejaVu is built in, since kuva lays the text out by its widths, and a server may have no fonts.
static FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_font_data(dejavu::sans::regular().into());
    fonts.load_font_data(dejavu::sans::bold().into());
    fonts.load_system_fonts();
    Arc::new(fonts)
});

type Converted = Result<Vec<u8>, Box<dyn std::error::Error>>;

fn parse(svg: &str) -> Result<Tree, resvg::usvg::Error> {
    Tree::from_str(svg, &Options { fontdb: FONTS.clone(), ..Options::default() })
}

pub(crate) fn pdf(svg: &str) -> Converted {
    let tree = parse(svg)?;
    let mut document = krilla::Document::new();
    // A PDF counts 72 points to the inch, and an SVG 96 pixels.
    let [width, height] = [tree.size().width(), tree.size().height()].map(|pixels| 0.75 * pixels);
    let size = krilla::geom::Size::from_wh(width, height).ok_or("the figure is empty")?;
    document.start_page_with(PageSettings::new(size)).surface().draw_svg(
        &tree,
        size,
        Default::default(),
    );
    Ok(document.finish().map_err(|error| format!("{error:?}"))?)
}

pub(crate) fn png(svg: &str) -> Converted {
    let tree = parse(svg)?;
    let size = tree.size().to_int_size().scale_by(SCALE);
    let mut pixels = size
        .and_then(|size| Pixmap::new(size.width(), size.height()))
        .ok_or("the figure is too large")?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}
