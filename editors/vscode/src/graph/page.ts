import { Uri, type Webview } from "vscode";

/** The page holds no text from the user's file: the script adds that, as text nodes. */
export function graphPage(webview: Webview, assets: Uri): string {
  const nonce = crypto.randomUUID();
  const asset = (name: string): Uri => webview.asWebviewUri(Uri.joinPath(assets, name));
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; require-trusted-types-for 'script'">
  <link rel="stylesheet" href="${asset("graph.css")}">
  <title>Control-flow graph</title>
</head>
<body>
  <header>
    <span id="function"></span>
    <span id="pass"></span>
    <span id="summary" role="status"></span>
    <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
    <button id="zoom-in" title="Zoom in" aria-label="Zoom in">+</button>
    <button id="fit" title="Show the whole graph">Fit</button>
    <button id="locate" title="Show the block at the cursor">Cursor</button>
  </header>
  <main id="viewport">
    <div id="canvas">
      <svg>
        <marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L10 5L0 10z"/></marker>
        <g id="edges"></g>
      </svg>
      <div id="blocks"></div>
    </div>
  </main>
  <script nonce="${nonce}" src="${asset("main.js")}"></script>
</body>
</html>`;
}
