package page

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/explain"
	"github.com/weft/weft/internal/testing/oracle"
)

const markup = `</code><script>document.title='ran'</script><img src=x>&amp;`

// The IR is its own source here. A comment and the names in it are markup.
const input = `target triple = "x86_64-linux-gnu"
; ` + markup + `
define void @"<b>scale"(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %x, i64 %i
  %"<i>old" = load float, ptr %at
  %new = fmul float %"<i>old", 3.0
  store float %new, ptr %at
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define float @sum(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %"<u>new", %loop ]
  %at = getelementptr float, ptr %x, i64 %i
  %term = load float, ptr %at
  %"<u>new" = fadd float %sum, %term
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %"<u>new"
}
`

func writePage(t *testing.T) string {
	opts := compile.Optimized()
	opts.Target.CPU = "haswell"
	m, err := compile.Parse("<s>in.ll", input, opts)
	if err != nil {
		t.Fatal(err)
	}
	functions, err := explain.Module(m, explain.Options{Options: opts, Code: true})
	if err != nil {
		t.Fatal(err)
	}
	var page bytes.Buffer
	if err := Write(&page, "<s>in.ll", functions, 0); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // which keep it off the network
		chromedp.ExecPath(oracle.Tool(t, "chromium")), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// library has what the claims below are written with.
const library = `
const all = selector => [...document.querySelectorAll(selector)];
const width = element => element.getBoundingClientRect().width;
const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
	.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0);
const behind = e => getComputedStyle(e).backgroundColor == "rgba(0, 0, 0, 0)" ?
	behind(e.parentElement) : getComputedStyle(e).backgroundColor;
const contrast = e => {
	const [dark, light] = [getComputedStyle(e).color, behind(e)].map(luminance).sort((a, b) => a - b);
	return (light + 0.05) / (dark + 0.05);
};
const hasText = e => [...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim());
`

func TestThePageInABrowser(t *testing.T) {
	browser := startBrowser(t)
	run := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(browser, actions...); err != nil {
			t.Fatal(err)
		}
	}
	check := func(claim, script string) {
		t.Helper()
		holds, err := chromedp.Run(browser, chromedp.Evaluate[bool]("{"+library+script+"}"))
		if err != nil || !holds {
			t.Errorf("it is not so that %s (%v)", claim, err)
		}
	}
	run(chromedp.EmulateViewport(1100, 800), chromedp.Navigate(writePage(t)))
	check("the source stays text", `all("script, img, b, i, u, s").length == 0 &&
		document.title == "Loops of <s>in.ll" &&
		all(".line code")[1].textContent == "; " + `+"`"+markup+"`")
	check("it loads nothing", `performance.getEntriesByType("resource").length == 0`)
	check("the lines of each loop are marked", `[".vector", ".scalar"]
		.map(kind => all(".line" + kind + " .number").map(n => n.textContent))
		.join(" ") == "6,7,8,9,10,11,12,13,14 21,22,23,24,25,26,27,28,29"`)
	check("each bar is as long as its price", `const rows = all("#card-1 .candidates tr");
		const scales = rows.map(row => width(row.querySelector(".bar")) / row.querySelector(".figure").textContent);
		rows.length > 2 && all("#card-1 .candidates .chosen").length == 1 &&
		scales.every(s => Math.abs(s / scales[0] - 1) < 0.05)`)
	check("code stands beside its line", `all("#card-1 .code tbody").some(run => /vmulps/.test(run.textContent) &&
		run.querySelector(".origin").textContent.includes("fmul") &&
		run.querySelector(".origin").getBoundingClientRect().right <=
		run.querySelector(".instruction").getBoundingClientRect().left)`)
	check("the units are shown", `all("#card-1 .units tr").some(row => /multiply/.test(row.textContent) &&
		width(row.querySelector(".bar")) > 0)`)
	check("the remedy is shown", `all("#card-2 .remedy")[0].textContent.includes("-ffast-math")`)

	run(chromedp.Click(chromedp.CSS(".index tr.scalar a")))
	check("the index leads to the loop", `const top = all(":target")[0].getBoundingClientRect().top;
		scrollY > 0 && top >= 0 && top < innerHeight`)

	for theme, isOwn := range map[string]string{"light": "> 0.8", "dark": "< 0.05"} {
		preference := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: theme}
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{preference}}
		if _, err := chromedp.Call(browser, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		check("the page can be "+theme, "luminance(behind(document.body)) "+isOwn)
		check("all text is legible when "+theme, `all("body *").filter(hasText).every(e => contrast(e) >= 4.5)`)
	}
	run(chromedp.EmulateViewport(400, 800))
	check("it fits a narrow window", `document.documentElement.scrollWidth <= 400`)
}
