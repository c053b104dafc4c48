"""Python in WebAssembly: Pyodide, which the site runs in a browser and the grader under Deno."""
