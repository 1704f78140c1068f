//! Pictures as PNG files, with texts and chunks of our own.

use anyhow::{Context, Result, ensure};
use png::chunk::ChunkType;
use png::text_metadata::ITXtChunk;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A chunk's type and data. The type of a private one that viewers skip is like `txLv`.
pub type Chunk<'a> = ([u8; 4], &'a [u8]);

/// A PNG of opaque RGBA pixels, with texts as keyword and text.
pub fn encode(
    [width, height]: [usize; 2],
    rgba: &[u8],
    texts: &[(&str, &str)],
    chunks: &[Chunk<'_>],
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    for (keyword, text) in texts {
        writer.write_text_chunk(&ITXtChunk::new(*keyword, *text))?;
    }
    let rgb: Vec<[u8; 3]> = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    writer.write_image_data(rgb.as_flattened())?;
    for (kind, data) in chunks {
        writer.write_chunk(ChunkType(*kind), data)?;
    }
    writer.finish()?;
    Ok(bytes)
}

/// The data of a PNG file's first chunk of a type, if it has one. No pixel is decoded.
pub fn chunk(file: &[u8], wanted: [u8; 4]) -> Result<Option<&[u8]>> {
    let mut rest = file.strip_prefix(SIGNATURE).context("it is not a PNG file")?;
    while let Some((length, after)) = rest.split_first_chunk() {
        let cut = after.split_at_checked(4 + u32::from_be_bytes(*length) as usize);
        let (body, (checksum, after)) = cut
            .and_then(|(body, after)| Some((body, after.split_first_chunk()?)))
            .context("it is cut off")?;
        if body[..4] == wanted {
            let mut crc = flate2::Crc::new();
            crc.update(body);
            ensure!(crc.sum() == u32::from_be_bytes(*checksum), "it is damaged");
            return Ok(Some(&body[4..]));
        }
        rest = if body[..4] == *b"IEND" { &[] } else { after };
    }
    Ok(None)
}

/// The text that [`encode`] stored first, if it has this keyword.
pub fn text<'a>(file: &'a [u8], keyword: &str) -> Result<Option<&'a str>> {
    // After the keyword come its end, two bytes that say the text is plain, and an empty language and translation.
    let text =
        chunk(file, *b"iTXt")?.and_then(|data| data.strip_prefix(keyword.as_bytes())?.strip_prefix(&[0; 5]));
    Ok(text.map(str::from_utf8).transpose()?)
}
