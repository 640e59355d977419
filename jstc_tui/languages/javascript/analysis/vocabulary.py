"""What the names of JavaScript's and Node's own functions, and common parameter names, say about types."""

import re


def _table(**names_by_type: str) -> dict[str, str]:
    return {name: kind for kind, names in names_by_type.items() for name in names.split()}


# Members that one built-in type has.
MEMBER_OF = _table(
    string="charAt charCodeAt codePointAt endsWith startsWith localeCompare match matchAll normalize padEnd padStart "
    "repeat replace replaceAll split substr substring toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase "
    "trim trimEnd trimStart trimLeft trimRight",
    array="push pop shift unshift splice sort reverse join map filter reduce reduceRight forEach some every find "
    "findIndex findLast findLastIndex flat flatMap fill",
    number="toFixed toPrecision toExponential",
    function="call apply bind",
    promise="then catch finally",
    regexp="test exec",
    date="getTime getFullYear getMonth getDate getDay getHours getMinutes getSeconds getMilliseconds toISOString "
    "getTimezoneOffset getUTCFullYear getUTCMonth getUTCDate toUTCString toDateString toLocaleDateString",
    buffer="readUInt8 readUInt16LE readUInt16BE readUInt32LE readUInt32BE readInt32LE readInt32BE subarray",
    stream="pipe unpipe pause resume setEncoding",
)
# Members that several have, the project's own objects among them.
SHARED_MEMBERS = {
    **dict.fromkeys(("length", "slice", "indexOf", "lastIndexOf", "includes", "concat", "at"), ("array", "string")),
    **dict.fromkeys(("on", "once", "write", "end"), ("stream",)),
    **dict.fromkeys(("get", "set"), ("map",)),
    **dict.fromkeys(("has", "delete", "size"), ("map", "set")),
    "add": ("set",),
    "stack": ("error",),
}
UNIVERSAL_MEMBERS = frozenset({"toString", "valueOf", "constructor", "hasOwnProperty", "prototype", "__proto__"})
# Array methods, to the positions of the elements among their callback's parameters.
VISITORS = {
    **dict.fromkeys(
        ("map", "filter", "forEach", "some", "every", "find", "findIndex", "findLast", "findLastIndex", "flatMap"), (0,)
    ),
    "reduce": (1,),
    "reduceRight": (1,),
    "sort": (0, 1),
}
SAME_VALUE = frozenset({
    "slice", "concat", "filter", "sort", "reverse", "trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase",
    "toString", "normalize",
})  # fmt: skip
SEARCHES = frozenset({"includes", "indexOf", "lastIndexOf", "startsWith", "endsWith", "split", "has"})
MUTATORS = frozenset({"push", "pop", "shift", "unshift", "splice", "sort", "reverse", "set", "add", "delete", "clear"})

# Functions, to the type of their first argument.
GUARDS = _table(
    array="isArray", buffer="isBuffer isUint8Array", string="isString", function="isFunction", date="isDate",
    number="isNumber isInteger isSafeInteger isFinite isNaN", object="isObject isPlainObject", regexp="isRegExp",
    boolean="isBoolean", promise="isPromise", error="isError", stream="isStream",
)  # fmt: skip
COERCIONS = {
    "parseInt": ("string", "number"), "parseFloat": ("string", "number"), "Number": ("number", "string"),
    "Number.parseInt": ("string", "number"), "Number.parseFloat": ("string", "number"), "String": ("string",),
    "Boolean": ("boolean",), "BigInt": ("number", "bigint"), "Date": ("date", "string", "number"),
    "RegExp": ("string",), "Buffer.from": ("string", "buffer"), "Array.from": ("array",), "Set": ("array",),
}  # fmt: skip
# Functions, to the types of their arguments in order.
TAKES = {
    **dict.fromkeys(("URL", "url.URL", "url.resolve"), ("url", "url")),
    **dict.fromkeys(("fetch", "url.parse", "http.get", "https.get", "http.request", "https.request"), ("url",)),
    **dict.fromkeys(("setTimeout", "setInterval"), ("function", "number")),
    **dict.fromkeys(("setImmediate", "queueMicrotask", "process.nextTick", "util.promisify", "Promise"), ("function",)),
    **dict.fromkeys(("Object.keys", "Object.values", "Object.entries", "Object.getOwnPropertyNames"), ("object",)),
    **dict.fromkeys(("Promise.all", "Promise.race", "Promise.any", "Promise.allSettled", "Buffer.concat"), ("array",)),
    **dict.fromkeys(("encodeURIComponent", "decodeURIComponent", "encodeURI", "decodeURI", "Error"), ("string",)),
    **dict.fromkeys(("JSON.parse", "Buffer.byteLength", "querystring.parse"), ("string",)),
    **dict.fromkeys(("Array", "Buffer.alloc", "Uint8Array", "String.fromCharCode", "process.exit"), ("number",)),
}
METHOD_TAKES = {
    **dict.fromkeys((*VISITORS, "catch", "finally"), ("function",)),
    **dict.fromkeys(("slice", "substring", "substr", "splice"), ("number", "number")),
    **dict.fromkeys(("charAt", "charCodeAt", "repeat", "toFixed", "at"), ("number",)),
    **dict.fromkeys(("padStart", "padEnd"), ("number", "string")),
    **dict.fromkeys(("startsWith", "endsWith", "split", "join", "test", "exec", "emit"), ("string",)),
    **dict.fromkeys(("on", "once", "addListener", "removeListener"), ("string", "function")),
    "then": ("function", "function"),
    "pipe": ("stream",),
    "match": ("regexp",),
}
FILE_MODULE = re.compile(r"(\w+-)?fs(-\w+)?")  # Node's own, and packages that stand in for it
TWO_PATHS = re.compile(r"(rename|copyFile|cp|link|symlink|copy|move)(Sync)?")
DESCRIPTOR_FIRST = re.compile(r"(f(stat|sync|datasync|chmod|chown|truncate|utimes)|close|readv?|writev?)(Sync)?")

CALLBACK_NAME = re.compile(r"_?(cb|callback|done|next|nodeback)_?|.*(Callback|Cb)")
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+(?=[\d_]*$)|[A-Z]+$")
_FLAG = re.compile(r"(is|has|should|allow|use|enable|include|ignore|skip|force)([A-Z_]|$)")
_ACTION = re.compile(r"(on|get|set|create|make|read|write|parse)[A-Z]")
_NAMED = _table(
    function="cb callback done fn func function handler listener predicate iteratee mapper reducer comparator next",
    path="path file filename filepath dir dirname directory folder src dest cwd",
    url="url uri href",
    object="options opts config settings obj object params props context headers",
    number="n i num number count index idx length len size width height limit max min offset port ms timeout delay "
    "depth amount total price quantity lat lon lng latitude longitude radius year month day precision",
    string="str string text name key message msg prefix suffix word label title encoding separator line char",
    array="arr array list items values args argv elements entries keys names lines",
    buffer="buf buffer",
    error="err error",
    regexp="re regex regexp",
    date="date",
    stream="stream",
    promise="promise",
    boolean="flag enabled recursive strict verbose",
)


def type_by_name(name: str) -> str:
    if _FLAG.match(name):
        return "boolean"
    if _ACTION.match(name):
        return "function"
    word = _LAST_WORD.search(name)
    return _NAMED.get(name.lower()) or (_NAMED.get(word[0].lower(), "") if word else "")


def type_taken(path: tuple[str, ...], method: str, position: int) -> str:
    """The type that a built-in function takes at `position`."""
    root = "".join(path[:1]) if len(path) > 1 else ""
    if root == "Math":
        return "number"
    if root == "path" and method not in MEMBER_OF.keys() - {"join", "normalize"}:
        return "path" if position == 0 or method in ("relative", "resolve") else "string"
    if FILE_MODULE.fullmatch(root):
        if position == 0:
            return "number" if DESCRIPTOR_FIRST.fullmatch(path[-1]) else "path"
        if position == 1 and TWO_PATHS.fullmatch(path[-1]):
            return "path"
        return "string" if position == 1 and path[-1].startswith(("writeFile", "appendFile")) else ""
    takes = TAKES.get(".".join(path)) or (METHOD_TAKES.get(method, ()) if len(path) != 1 else ())
    return takes[position] if position < len(takes) else ""
