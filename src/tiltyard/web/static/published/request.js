// Takes the place of ../request.js in a published page, whose server is a Web Worker (see shell.js).

export const { request, openSocket, go, reload } = window.shell.linkOfThisPage();
