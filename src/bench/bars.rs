//! Bar charts in SVG.

const COLOURS: [&str; 6] = ["#2a6fb0", "#e08a2b", "#3f9a5c", "#b4485a", "#7b5fb0", "#6b6b6b"];
const LABEL_WIDTH: usize = 130;
const PANEL_WIDTH: usize = 200;
const BAR: usize = 13;

fn text(x: usize, y: usize, style: &str, content: &str) -> String {
    let content = content
        .replace(char::is_control, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    format!("<text x='{x}' y='{y}' {style}>{content}</text>\n")
}

fn bar(x: usize, y: usize, width: usize, series: usize) -> String {
    format!(
        "<rect x='{x}' y='{y}' width='{width}' height='{}' fill='{}'/>\n",
        BAR - 2,
        COLOURS[series % COLOURS.len()]
    )
}

/// One bar in each panel.
pub struct BarRow {
    pub group: String,
    pub series: String,
    pub values: Vec<f64>,
}

/// Each panel has its own scale, from zero.
pub fn chart(title: &str, panels: &[&str], rows: &[BarRow]) -> String {
    let mut series: Vec<&str> = Vec::new();
    for row in rows {
        if !series.contains(&row.series.as_str()) {
            series.push(&row.series);
        }
    }
    let mut body = text(10, 20, "font-weight='bold'", title);
    let mut y = 30;
    for (index, label) in series.iter().enumerate() {
        body += &(bar(10, y, BAR, index) + &text(15 + BAR, y + BAR - 3, "", label));
        y += BAR + 2;
    }
    for (panel, kind) in panels.iter().enumerate() {
        body += &text(LABEL_WIDTH + panel * PANEL_WIDTH, y + BAR, "font-weight='bold'", kind);
    }
    y += BAR;
    for group in rows.chunk_by(|a, b| a.group == b.group) {
        y += BAR / 2;
        body +=
            &text(LABEL_WIDTH - 8, y + (group.len() + 1) * BAR / 2 - 3, "text-anchor='end'", &group[0].group);
        for row in group {
            for (panel, value) in row.values.iter().enumerate() {
                let most = rows.iter().map(|row| row.values[panel]).fold(1e-9, f64::max);
                let (x, width) =
                    (LABEL_WIDTH + panel * PANEL_WIDTH, (value / most * (PANEL_WIDTH - 50) as f64) as usize);
                body += &bar(x, y, width, series.iter().position(|&label| label == row.series).unwrap_or(0));
                body += &text(x + width + 4, y + BAR - 3, "font-size='10'", &format!("{value:.1}"));
            }
            y += BAR;
        }
    }
    let (width, height) = (LABEL_WIDTH + panels.len() * PANEL_WIDTH, y + BAR);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}
