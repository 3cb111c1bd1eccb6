// What the views and hosts of @modelcontextprotocol/ext-apps call back.

/** The view, and the host's end of it, as the flow names them. */
export const APP_OBJECT = /^(App|AppBridge)\(\)$|^useApp\(\)\.app$/;

/** Properties that take a request handler, whose second parameter is a context. */
export const APP_HANDLER =
  /^on(teardown|calltool|list(tools|resources|resourcetemplates|prompts)|readresource|openlink|downloadfile|requestdisplaymode|updatemodelcontext|createsamplingmessage)$/;

/** The same, under names that transports and sockets have too. */
export const COMMON_APP_HANDLER = /^on(message|ping)$/;
