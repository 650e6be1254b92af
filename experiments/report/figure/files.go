package figure

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/opentype"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gcrig/gcrig/experiments/results"
)

// Files is a figure in both formats.
type Files struct{ SVG, PDF []byte }

// Render draws f.
func (f *Figure) Render() (Files, error) {
	var svg, pdf bytes.Buffer
	svgCanvas, pdfCanvas := vgsvg.New(f.width, f.height()), vgpdf.New(f.width, f.height())
	f.draw(draw.New(svgCanvas))
	if _, err := svgCanvas.WriteTo(&svg); err != nil {
		return Files{}, err
	}
	face, err := faceFor(svg.Bytes())
	if err != nil {
		return Files{}, err
	}
	f.draw(draw.New(windows1252{pdfCanvas, face}))
	_, err = pdfCanvas.WriteTo(&pdf)
	return Files{withPortableFont(svg.Bytes()), pdf.Bytes()}, err
}

// Save writes stem.svg and stem.pdf.
func (f Files) Save(stem string) error {
	save := func(path string, content []byte) error {
		return results.WriteFile(path, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	}
	if err := save(stem+".svg", f.SVG); err != nil {
		return err
	}
	return save(stem+".pdf", f.PDF)
}

// withPortableFont states the font once, with the fonts of the same widths that
// macOS and Windows have. vgsvg repeats it for each label, and names no others.
func withPortableFont(svg []byte) []byte {
	const each = "\n\t" + `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;font-size:8px"`
	const once = `<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" font-size="8" `
	return bytes.Replace(bytes.ReplaceAll(svg, []byte(each), nil), []byte("<svg "), []byte(once), 1)
}

// faceFor returns the font to embed, cut down to what a figure's text needs.
// The whole font would add 200 kB to each PDF.
func faceFor(text []byte) (*opentype.Font, error) {
	if bytes.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && !strings.ContainsRune(ownSigns, r) }) {
		return westernFace()
	}
	return asciiFace()
}

const ownSigns = "×…"

var (
	asciiFace   = sync.OnceValues(func() (*opentype.Font, error) { return cutFace(unicode.MaxASCII) })
	westernFace = sync.OnceValues(func() (*opentype.Font, error) { return cutFace(0xff) })
)

func cutFace(lastCode int) (*opentype.Font, error) {
	characters := []rune(ownSigns)
	for code := range lastCode + 1 {
		characters = append(characters, charmap.Windows1252.DecodeByte(byte(code)))
	}
	return opentype.Parse(fpdf.UTF8CutFont(liberationsansregular.TTF, printable(string(characters))))
}

// windows1252 converts text to the encoding in which vgpdf embeds a font.
type windows1252 struct {
	*vgpdf.Canvas
	face *opentype.Font
}

func (c windows1252) FillString(face font.Face, at vg.Point, s string) {
	var encoded strings.Builder
	for _, r := range s {
		code, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			code = '?'
		}
		encoded.WriteByte(code)
	}
	face.Face = c.face
	c.Canvas.FillString(face, at, encoded.String())
}
