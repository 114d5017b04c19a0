"""A worker script that reads a scheme's properties, as the Explorer's dialog does."""

import json
import os

import jpype


def start():
    return {"properties": properties}


def properties(classpath, words):
    if not jpype.isJVMStarted():
        jpype.startJVM(*json.loads(os.environ["WORKER_JAVA_OPTIONS"]), classpath=classpath.split(os.pathsep))
    scheme = jpype.JClass(words[0])()
    scheme.setOptions(words[1:])
    described = jpype.JClass("java.beans.Introspector").getBeanInfo(scheme.getClass()).getPropertyDescriptors()
    settable = [found for found in described if found.getReadMethod() and found.getWriteMethod()]
    return {str(found.getName()).casefold(): _plain(found.getReadMethod().invoke(scheme)) for found in settable}


def _plain(value):
    return float(value) if isinstance(value, int | float) else str(value)
